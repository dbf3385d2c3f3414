# The Home Assistant add-on: see docs/add-on.md. This file is at the top of the
# repository because the Supervisor builds the image from the folder that holds it.
name: Hearthwatch
slug: hearthwatch
description: Watches over somebody who lives alone, with no camera and nothing to wear
# The same as in pyproject.toml. Home Assistant offers an update when it changes.
version: "0.2.0"
stage: experimental
arch:
  - aarch64
  - amd64
# Watch without waiting for Home Assistant to start.
startup: services
timeout: 20

services:
  - mqtt:want
homeassistant_api: true
# Keep SUPERVISOR_TOKEN, which later Supervisors will not give by default.
supervisor_api_tcp: true

ingress: true
# The Supervisor picks a free port.
ingress_port: 0
panel_icon: mdi:home-heart

# Boards find the hub by broadcast, which a mapped port would not pass on.
host_network: true
# For Bluetooth.
host_dbus: true
uart: true

map:
  - type: app_config
    read_only: false
  # For the blueprints.
  - type: homeassistant_config
    read_only: false

# The home stays watched during a backup.
backup_pre: hearthwatch before-backup
backup_post: hearthwatch after-backup
backup_exclude:
  - not-restored

blueprint:
  name: Hearthwatch offline warning
  description: Tells a phone when Hearthwatch or its broker has been out of reach for a while, and when it is back.
  domain: automation
  input:
    daemon:
      name: Daemon
      description: The Daemon entity of the Hearthwatch home device.
      selector:
        entity:
          filter:
            integration: mqtt
            domain: binary_sensor
            device_class: connectivity
    phone:
      name: Phone
      selector:
        device:
          filter:
            integration: mobile_app
    patience:
      name: Warn after
      default:
        minutes: 2
      selector:
        duration:

# One run lasts a whole outage, so each outage warns once.
mode: single
max_exceeded: silent

variables:
  daemon: !input daemon

triggers:
  - trigger: state
    entity_id: !input daemon
  # An outage that began before Home Assistant started changes no state.
  - trigger: homeassistant
    event: start
  - trigger: time_pattern
    minutes: /1

conditions: "{{ not is_state(daemon, 'on') }}"

actions:
  - wait_template: "{{ is_state(daemon, 'on') }}"
    timeout: !input patience
  - condition: "{{ not wait.completed }}"
  - domain: mobile_app
    type: notify
    device_id: !input phone
    title: Hearthwatch is offline
    message: "No alarm from {{ device_attr(daemon, 'name') or daemon }} can reach Home Assistant."
    data:
      tag: "{{ daemon }}"
      priority: high
      ttl: 0
      push:
        interruption-level: time-sensitive
  - wait_template: "{{ is_state(daemon, 'on') }}"
  - domain: mobile_app
    type: notify
    device_id: !input phone
    title: Hearthwatch is back
    message: "Alarms from {{ device_attr(daemon, 'name') }} reach Home Assistant again."
    data:
      tag: "{{ daemon }}"

# A sample dashboard for three rooms: bedroom (WiFi), lounge (beacons) and hall (floor).
# Change those names to your own. The banner at the top shows every room's alerts
# without being edited.
title: Hearthwatch
views:
  - title: Hearthwatch
    type: sections
    max_columns: 4
    header:
      layout: start
      card:
        type: markdown
        text_only: true
        content: |
          {% for room in states.sensor if room.attributes.rings is defined %}
          {% for alert in [dict(room.attributes, state=room.state)] + room.attributes.get('others', []) %}
          <ha-alert alert-type="{{ 'error' if alert.state == 'alarm' else 'warning' }}" title="{{ room.name | e }}">
          {{- alert.kind | replace('_', ' ') | capitalize }}: {{ alert.state }}, since {{ (alert.since | as_datetime | as_local).strftime('%A %H:%M') -}}
          {{ ' (' ~ alert.why | e ~ ')' if alert.get('why') else '' -}}
          </ha-alert>
          {% endfor %}
          {% endfor %}
          {% if not is_state('binary_sensor.hearthwatch_home_daemon', 'on') %}
          <ha-alert alert-type="error">Hearthwatch is offline, so what is shown here may be out of date.</ha-alert>
          {% endif %}
          {% for warning in state_attr('sensor.hearthwatch_home_warnings', 'warnings') or [] %}
          <ha-alert alert-type="warning">{{ (warning[:1] | upper ~ warning[1:]) | e }}</ha-alert>
          {% endfor %}
    sections:
      - type: grid
        cards:
          - type: entities
            title: At a glance
            show_header_toggle: false
            entities:
              - {entity: sensor.hearthwatch_home_whereabouts, name: Whereabouts}
              - {entity: sensor.hearthwatch_home_last_movement, name: Last movement}
              - {entity: button.hearthwatch_home_i_am_ok, name: I am OK}
              - {entity: button.hearthwatch_home_call_for_help, name: Call for help}
              - {entity: switch.hearthwatch_home_away, name: Away}
              - type: conditional
                conditions: [{entity: switch.hearthwatch_home_away, state: "on"}]
                row: {type: attribute, entity: switch.hearthwatch_home_away, attribute: until, name: Away until}
          - type: entities
            title: Home
            show_header_toggle: false
            entities:
              - {entity: sensor.hearthwatch_home_alert, name: Alert}
              - {entity: button.hearthwatch_home_acknowledge, name: Acknowledge}
              - {entity: button.hearthwatch_home_resolve, name: Resolve}
              - {entity: button.hearthwatch_home_false_alarm, name: False alarm}
              - {entity: binary_sensor.hearthwatch_home_daemon, name: Daemon}
              - {entity: binary_sensor.hearthwatch_home_trial_mode, name: Trial mode}
              - {entity: button.hearthwatch_home_test_alarm, name: Test alarm}
      - type: grid
        cards:
          - type: entities
            title: Bedroom
            show_header_toggle: false
            entities:
              - {entity: sensor.hearthwatch_bedroom_alert, name: Alert}
              - {entity: button.hearthwatch_bedroom_acknowledge, name: Acknowledge}
              - {entity: button.hearthwatch_bedroom_resolve, name: Resolve}
              - {entity: button.hearthwatch_bedroom_false_alarm, name: False alarm}
              - {entity: binary_sensor.hearthwatch_bedroom_occupancy, name: Occupancy}
              - {entity: binary_sensor.hearthwatch_bedroom_motion, name: Motion}
              - {entity: sensor.hearthwatch_bedroom_activity, name: Activity}
              - {entity: sensor.hearthwatch_bedroom_breathing, name: Breathing}
              - {entity: sensor.hearthwatch_bedroom_csi_health, name: Radio}
      - type: grid
        cards:
          - type: entities
            title: Lounge
            show_header_toggle: false
            entities:
              - {entity: sensor.hearthwatch_lounge_alert, name: Alert}
              - {entity: button.hearthwatch_lounge_acknowledge, name: Acknowledge}
              - {entity: button.hearthwatch_lounge_resolve, name: Resolve}
              - {entity: button.hearthwatch_lounge_false_alarm, name: False alarm}
              - {entity: binary_sensor.hearthwatch_lounge_occupancy, name: Occupancy}
              - {entity: sensor.hearthwatch_lounge_ble_health, name: Beacons}
              - {entity: button.hearthwatch_lounge_calibrate, name: Calibrate}
      - type: grid
        cards:
          - type: entities
            title: Hall
            show_header_toggle: false
            entities:
              - {entity: sensor.hearthwatch_hall_alert, name: Alert}
              - {entity: button.hearthwatch_hall_acknowledge, name: Acknowledge}
              - {entity: button.hearthwatch_hall_resolve, name: Resolve}
              - {entity: button.hearthwatch_hall_false_alarm, name: False alarm}
              - {entity: binary_sensor.hearthwatch_hall_occupancy, name: Occupancy}
              - {entity: sensor.hearthwatch_hall_last_person, name: Last person}
              - {entity: event.hearthwatch_hall_walk, name: Last walk}
              - {entity: sensor.hearthwatch_hall_floor_health, name: Floor}

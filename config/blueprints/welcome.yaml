blueprint:
  name: Hearthwatch welcome by name
  description: Greets a resident whom the floor knows by their walk.
  domain: automation
  input:
    walk:
      name: Floor
      description: The Walk entity of the room with the floor.
      selector:
        entity:
          filter:
            integration: mqtt
            domain: event
    greeting:
      name: Greeting
      description: The name follows it.
      default: Welcome home
      selector:
        text:
    quiet_minutes:
      name: Quiet time
      description: Whoever also made the previous walk, less than this long ago, is not greeted again.
      default: 60
      selector:
        number:
          min: 0
          max: 1440
          unit_of_measurement: min
    greet:
      name: How to greet
      description: Any actions, such as speech. `{{ message }}` is the greeting with the name.
      default:
        - action: persistent_notification.create
          data:
            notification_id: hearthwatch_welcome
            message: "{{ message }}"
      selector:
        action:

mode: queued

triggers:
  # A return from unavailable shows the last walk again. The first walk of all comes from unknown, and counts.
  - trigger: state
    entity_id: !input walk
    not_from: unavailable
    not_to: [unavailable, unknown]

variables:
  walk: !input walk
  greeting: !input greeting
  quiet_minutes: !input quiet_minutes
  message: "{{ greeting }}, {{ state_attr(walk, 'person') }}"

conditions: >-
  {% set before, person = trigger.from_state, state_attr(walk, 'person') %}
  {{ before is not none and person is not none and (
    person != before.attributes.get('person') or as_timestamp(now()) - as_timestamp(before.state, 0) >= quiet_minutes * 60
  ) }}

actions: !input greet

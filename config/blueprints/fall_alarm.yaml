blueprint:
  name: Hearthwatch fall alarm
  description: >-
    Sends a critical notification to a phone for every alarm in every room: a fall,
    somebody lying on the floor, no movement for too long, a call for help, a resident
    who has not come back, or a test. Its buttons answer that alarm, and every phone
    then sees who answered. Create one automation for each phone. Then press a Test
    alarm button, to check that it sounds in Do Not Disturb.
  domain: automation
  input:
    phone:
      name: Phone
      selector:
        device:
          filter:
            integration: mobile_app
    carer:
      name: Whose phone it is
      description: The others see this name when this phone answers. Leave it empty to use the phone's name.
      default: ""
      selector:
        text:
    base_topic:
      name: Base topic
      description: The same as base_topic in Hearthwatch's settings.
      default: hearthwatch
      selector:
        text:

mode: queued
max: 200

trigger_variables:
  base_topic: !input base_topic

variables:
  phone: !input phone
  names:
    carer: !input carer

triggers:
  # The topic is retained, so an alarm that was raised while Home Assistant was down
  # arrives when it starts again.
  - id: alarm
    trigger: mqtt
    topic: "{{ base_topic }}/+/alert"
    qos: 1
    value_template: >-
      {{ 'sound' if value and ([value_json] + value_json.get('others', []))
        | selectattr('state', 'eq', 'alarm') | rejectattr('trial') | list else 'quiet' }}
    payload: sound
  # An alarm has been answered, or has ended. Each phone answers a test for itself.
  - id: news
    trigger: mqtt
    topic: "{{ base_topic }}/+/event"
    qos: 1
    value_template: >-
      {{ 'news' if value and value_json.event_type == 'alert' and value_json.state in ['acknowledged', 'clear']
        and value_json.rings > 0 and value_json.kind != 'test' and not value_json.trial else 'other' }}
    payload: news
  - id: button
    trigger: event
    event_type: mobile_app_notification_action

actions:
  - if:
      - condition: trigger
        id: button
    then:
      # The action is HEARTHWATCH/PHONE/ANSWER/RINGS/ALERT_ID/BASE_TOPIC/ROOM. Hearthwatch
      # refuses the answer if the alert has closed, or has sounded again since.
      - variables:
          parts: "{{ (trigger.event.data.action | default('') | string).split('/') }}"
          answers:
            on_it: {command: acknowledge}
            half_hour: {command: acknowledge, minutes: 30}
            hour: {command: acknowledge, minutes: 60}
            dealt_with: {command: resolve}
            false_alarm: {command: false_alarm}
            reopen: {command: reopen}
      - if: >-
          {{ parts[:2] != ['HEARTHWATCH', phone | string] or parts[5:-1] | join('/') != base_topic | string
            or parts[2] not in answers }}
        then:
          - stop: The button is for another automation
      - action: mqtt.publish
        data:
          topic: "{{ parts[5:] | join('/') }}/command"
          payload: >-
            {{ dict(answers[parts[2]], id=parts[4], rings=parts[3] | int(0),
              by=((names.carer or device_name(phone) or 'A phone') | string)[:60]) | to_json }}
          qos: 1
      - stop: Answered

  # A room may have several alarms, and each gets its own notification.
  - repeat:
      for_each: >-
        {{ [trigger.payload_json] if trigger.id == 'news'
          else ([trigger.payload_json] + trigger.payload_json.get('others', []))
            | selectattr('state', 'eq', 'alarm') | rejectattr('trial') | list }}
      sequence:
        - variables:
            # The room's name is kept inside a dictionary. As a separate variable, a name such
            # as 1.50 would be turned into a number.
            alert: >-
              {{ dict(repeat.item, room=trigger.topic.split('/')[-2], place=trigger.topic[:-6],
                id=repeat.item.get('alert_id', repeat.item.id)) }}
            buttons: >-
              {% if alert.kind == 'test' %}
                {% set answers = ['on_it'] %}
              {% elif alert.state == 'acknowledged' %}
                {% set answers = ['dealt_with', 'false_alarm'] %}
              {% elif alert.state == 'clear' %}
                {% set answers = ['reopen'] if alert.reason in ['resolved', 'false_alarm'] else [] %}
              {% else %}
                {% set answers = ['on_it', 'half_hour', 'dealt_with' if alert.reason == 'unresolved' else 'hour'] %}
              {% endif %}
              {% set labels = {
                'on_it': 'I am on it', 'half_hour': 'There in 30 min', 'hour': 'There in 1 hour',
                'dealt_with': 'Dealt with', 'false_alarm': 'False alarm', 'reopen': 'Reopen',
              } %}
              {% set found = namespace(buttons=[]) %}
              {% for answer in answers %}
                {% set action = ['HEARTHWATCH', phone, answer, alert.rings, alert.id, alert.place] | join('/') %}
                {% set found.buttons = found.buttons + [{'action': action, 'title': labels[answer]}] %}
              {% endfor %}
              {{ found.buttons }}
            ring: "{{ phone }}:{{ alert.id }}:{{ alert.rings }}"
            memory_topic: "{{ base_topic }}/home/notified"

        # It has the alarm's tag, so it takes the alarm's place on the phone.
        - if:
            - condition: trigger
              id: news
          then:
            - domain: mobile_app
              type: notify
              device_id: !input phone
              title: >-
                {% set carer = alert.by if alert.by and alert.by != alert.get('via') else 'Somebody' %}
                {{ carer ~ ' is on it' if alert.state == 'acknowledged' else 'The alarm is over' }}: {{ alert.room }}
              message: >-
                {% set carer = alert.by if alert.by and alert.by != alert.get('via') else 'Somebody' %}
                {% set texts = {
                  'acknowledged': carer ~ ' has answered the alarm',
                  'resolved': carer ~ ' says that it has been dealt with',
                  'false_alarm': carer ~ ' says that it was a false alarm',
                  'said_ok': 'The resident has answered that they are OK',
                  'up_and_about': 'Somebody is up and about at home again',
                  'superseded': 'A newer alert has taken its place',
                } %}
                {% set arrival = alert.get('arrives_at') %}
                {{ texts.get(alert.reason, 'It is over') -}}
                {{ (arrival | as_datetime | as_local).strftime(', and expects to be there by %H:%M') if arrival else '' }}.
              data:
                tag: "hearthwatch-{{ alert.id }}"
                actions: "{{ buttons }}"
                channel: Hearthwatch answers
            - stop: Told who answered

        # Skip an alarm that this phone has had already. The Phone notified entity lists them.
        # If that entity is missing or broken, the phone sounds anyway.
        - wait_template: >-
            {{ states.event | selectattr('attributes.event_types', 'eq', [memory_topic])
              | rejectattr('state', 'eq', 'unavailable') | list | count > 0 }}
          timeout: 10
        - not:
            - &remembered "{{ ring in states.event | map(attribute='attributes.alarms', default=[]) | flatten }}"

        - domain: mobile_app
          type: notify
          device_id: !input phone
          title: >-
            {% set titles = {'help': 'Call for help', 'possible_help': 'Possible call for help', 'absence': 'Not back home'} %}
            {{ titles.get(alert.kind, alert.kind | replace('_', ' ') | capitalize ~ ' alarm') }}: {{ alert.room }}
          message: >-
            {% set openings = {
              'test': 'This is only a test',
              'help': 'Somebody has called for help',
              'absence': 'The resident went out and has not come back',
            } %}
            {{ openings.get(alert.kind, 'Somebody may need help') }}.
            {{ alert.why[:1] | upper ~ alert.why[1:].rstrip('.') ~ '. ' if alert.get('why') else '' -}}
            {{ 'It was acknowledged, but is still not resolved. ' if alert.reason == 'unresolved' else '' -}}
            {{ 'It had been closed, but has been reopened. ' if alert.reason == 'reopened' else '' -}}
            {{ 'They were asked whether all is well, and did not answer. ' if alert.reason == 'no_answer' else '' -}}
            {{ 'The alert was raised' if alert.get('why') else 'It began' }} on {{ (alert.since | as_datetime | as_local).strftime('%A at %H:%M') }}.
          data:
            tag: "hearthwatch-{{ alert.id }}"
            actions: "{{ buttons }}"
            # Android
            channel: alarm_stream
            importance: high
            priority: high
            ttl: 0
            # iOS
            push:
              interruption-level: critical
              sound:
                name: default
                critical: 1
                volume: 1.0

        # Add this alarm to Phone notified. Retry, because just after Home Assistant starts,
        # that entity may not have subscribed yet.
        - repeat:
            sequence:
              - action: mqtt.publish
                data:
                  topic: "{{ memory_topic }}"
                  payload: "{{ ring }}"
                  qos: 1
              - wait_template: *remembered
                timeout: 1
            until: "{{ wait.completed or repeat.index == 5 }}"
        # Home Assistant would otherwise save that entity to disk only every 15 minutes.
        - action: homeassistant.save_persistent_states

# A standing routine for the field station: it runs all season, so it has no final state.
id: wildfire-readiness
description: Daily wildfire readiness check / Revisión diaria contra incendios.
initial: morning-check
meta:
  smllm: 1
  instance: {kind: season}
  events:
    rated:
      description: You have today's official rating.
      params:
        type: object
        required: [dangerLevel]
        properties:
          dangerLevel: {enum: [low, moderate, high, extreme], description: As the agency posted it.}
    fire: {description: Someone sees smoke or flames.}
    fire-out: {description: The authorities have given the all-clear.}
    briefed: {description: The crew has heard today's rules.}
    new-day: {description: It is the next morning.}
  sharedActions:
    - states: [morning-check, routine, restricted, standing-by]
      position: after
      entry: {type: prompt, params: {text: "If anyone reports smoke, drop everything and send the `fire` event."}}
states:
  morning-check:
    meta: {entryPoint: true}
    entry: {type: prompt, params: {text: "Get the fire danger rating and any fire weather warning from the ranger. Fire season runs until the first rains, so never skip a day. Then fire rated."}}
    on:
      fire: evacuate
      rated:
        - target: routine
          guard:
            type: command
            params:
              run: case $SMLLM_PARAM_DANGER_LEVEL in (low|moderate) exit 0;; (*) exit 1;; esac
        - restricted
  routine:
    entry: {type: prompt, params: {text: "Remind the crew to keep the fire road clear and the fire pump fuelled. Fire briefed afterwards."}}
    on: {fire: evacuate, briefed: standing-by}
  restricted:
    entry:
      type: prompt
      params:
        text: |-
          Total fire ban. No chainsaws, no open fire, and do not fire the kiln. Vehicles park facing out.
          Prohibido hacer fuego. Los vehículos se aparcan mirando a la salida.
          Once everyone has heard it in their own language, fire briefed.
    on: {fire: evacuate, briefed: standing-by}
  standing-by:
    entry:
      - {type: command, params: {run: 'echo "$(date +%F) briefed ($SMLLM_FROM)" >> "${STATION_LOG:-station.log}"'}}
      - {type: prompt, params: {text: "Fire yield for today. Tomorrow, fire new-day."}}
    on: {fire: evacuate, new-day: morning-check}
  evacuate:
    meta: {entryPoint: true}
    entry: {type: prompt, params: {text: "Tell the user to call emergency services and leave now by the signed route. Fire travels fastest uphill. Do not fire fire-out until the authorities say so."}}
    on: {fire-out: morning-check}

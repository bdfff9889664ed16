# Facilities: the twice-yearly evacuation drill.
# No commands on purpose; this runs on the front desk's laptop.
id: fire-drill
description: Walk the fire warden through an evacuation drill.
initial: Prepare
meta:
  smllm: 1
  instance: {kind: drill}
  events:
    yield: {description: Wait for the warden to report back.}
    ready: {description: The monitoring company has put the panel on test.}
    alarmSounded: {description: The bells are ringing.}
    alarmSilent: {description: The call point did nothing.}
    realFire: {description: 'Someone reports real smoke or flame.'}
    allPresent: {description: Every floor's roll is complete.}
    someoneMissing: {description: A roll is short.}
    found: {description: The missing person is accounted for.}
    logged: {description: The log book is filled in.}
states:
  Prepare:
    entry:
      type: prompt
      params:
        text: |
          Go through this list with the fire warden.

          * Fire doors close by themselves and none is wedged.
          * Fire exits and the fire escape are clear.
          * Fire extinguishers are in date, and the kitchen has its fire blanket.
          * The fire brigade and the monitoring company know that it is a drill.

          When all four hold, fire ready.
    on: {ready: Sound}
  Sound:
    entry:
      type: prompt
      params:
        text: >
          Ask the warden to trip the fire alarm with the test key and start a stopwatch.
          Fire alarmSounded if the bells ring, and alarmSilent if not.
          In case of fire, a real one, fire realFire straight away.
    on:
      <<: &anytime {realFire: Emergency}
      alarmSounded: RollCall
      alarmSilent: Record
  RollCall:
    entry: {type: prompt, params: {text: 'Fire marshals call the roll at the fire assembly point. Fire allPresent or someoneMissing.'}}
    on:
      <<: *anytime
      allPresent: Record
      someoneMissing: Search
  Search:
    entry: {type: prompt, params: {text: 'Have the desk check the visitor book and phone the person. Nobody goes back inside. Fire found when they turn up.'}}
    on:
      <<: *anytime
      found: RollCall
  Record:
    entry: {type: prompt, params: {text: 'Have the panel taken off test. Enter the time and every fault in the fire log; a silent alarm needs an engineer today and a fire watch until then. Then fire "logged".'}}
    on: {logged: Finished}
  Emergency:
    type: final
    entry: {type: prompt, params: {text: 'The drill is over. Tell the warden to get everyone out and phone the fire service now, since the panel is on test and will not call them.'}}
  Finished: {type: final}

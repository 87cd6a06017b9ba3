# Model-written for this suite, apart from the parser's grammar. a, b and c are places, with no article.
opener: ["okay so", "right,", "um", "hey robot,", "alright", "so", "uh", "Rapport,", "okay, next,", "hmm,", "listen,"]
closer: ["please", "for me", "thanks", "if you would", "okay?", "when you can", "cheers"]

goto:
  - take yourself off to the {a}
  - I'd like you over in the {a}
  - mind heading to the {a}
  - pop along to the {a}
  - you're wanted in the {a}
  - trot over to the {a}
  - could you get yourself into the {a}
  - the {a} is where I need you
  - walk on over to the uh the {a}
  - let's have you in the {a}
  - would you wander down to the {a}
  - next stop is the {a}
correction:
  - head for the {b}, no sorry, the {a}
  - go along to the {b} I mean the {a}
  - walk over to the {b}, actually make that the {a}
  - don't bother with the {b}, get over to the {a}
coordinates:
  - get yourself to x {x}, y {y}
  - walk over to the point ({x}, {y})
  - I want you standing at x {x} y {y}
  - position yourself at coordinates {x}, {y}
forward:
  - come forward by {n}
  - walk {n} straight on
  - scoot ahead {n}
  - I need you {n} further forward
  - carry straight on for {n}
  - take yourself forwards about {n}
back:
  - shuffle backwards {n}
  - reverse by {n}
  - back off about {n}
  - walk {n} backward
turn:
  - swing {side} by {n}
  - give me a turn of {n} to the {side}
  - rotate yourself {n} towards your {side}
  - swivel {n} {side}
  - twist round to the {side} by {n}
move_turn:
  - walk on {n} and once you're there turn {side} {m}
  - go {n} ahead then swing {m} to the {side}
  - before turning {side} by {m}, come forward {n}
face:
  - point yourself at the {a}
  - turn so you're facing the {a}
  - swing round to face the {a}
  - look towards the {a}
object:
  - go and stand by the {thing} in the {a}
  - walk up to the {thing} that's in the {a}
  - track down the {thing} in the {a}
  - see if you can find the {thing} in the {a}
three_stops:
  - start with the {a}, move on to the {b} and finish up in the {c}
  - I want you to go to the {a} then the {b} and last of all the {c}
  - first the {a}, after that the {b}, and then end in the {c}
  - call in at the {a} and the {b} in that order, then wait in the {c}
  - head to the {a} from there to the {b} and from there to the {c}
two_stops:
  - go to the {b} but stop by the {a} first
  - before you head to the {b}, look in on the {a}
  - once you've been to the {a}, carry on to the {b}
  - make for the {b} after you've visited the {a}
  - get to the {b} by way of the {a}
and_back:
  - nip over to the {a} and then come back to this spot
  - go to the {a} and return here afterwards
  - walk as far as the {a}, then come on back
  - do a trip to the {a} and back
tour:
  - cover the {a}, the {b} and the {c}, the order's up to you
  - I need you to visit the {a} the {b} and the {c} in whatever order is quickest
  - drop by the {a}, the {b} and the {c}, doesn't matter which comes first
repeat:
  - go to the {a} and then the {b}, and do that twice
  - two times over, walk to the {a} then to the {b}
  - walk to the {a} and on to the {b} two times
if_within:
  - if the {a} is under {n} away then head there, if not make it the {b}
  - provided the {a} is within {n} go there, otherwise the {b}
  - go to the {a} if it's no more than {n} from you, or else go to the {b}
  - if it's more than {n} to the {a} go to the {b}, otherwise go to the {a}
if_seen:
  - if there's a {thing} in the {a} go to the {b}, and if there isn't go to the {c}
  - check the {a} for a {thing}, if you see one head to the {b}, otherwise to the {c}
avoid:
  - get to the {a} without setting foot in the {b}
  - walk to the {a} and steer clear of the {b} on the way
  - the {b} is being cleaned, so go to the {a} without passing through it
  - keeping out of the {b}, make your way to the {a}
fast:
  - get to the {a} as fast as your legs will go
  - sprint to the {a}
  - run over to the {a}, top speed
slow:
  - creep along to the {a} nice and slowly
  - walk to the {a} at a gentle pace
  - go to the {a} and take it slow

name:
  - from now on the {a} is called {name}
  - I'm going to refer to the {a} as {name}
  - whenever I say {name} I mean the {a}
  - let's nickname the {a} {name}
  - just so you know, {name} is my name for the {a}
spot:
  - remember where you're standing as {name}
  - let's call this exact spot {name}
  - mark this position as {name}
  - the place where you are now is {name}
go_named: ["take yourself to {name}", "off you go to {name}", "I need you at {name}", "head on over to {name}"]
keeps:
  - I've left my {thing} in the {a}, remember that
  - keep in mind that my {thing} is in the {a}
  - for future reference my {thing} lives in the {a}
where_kept: ["where did I say my {thing} was", "remind me where my {thing} is", "do you remember where I keep my {thing}"]
went_first: ["which room did I send you to first", "what was your very first stop today", "remind me where you went to begin with"]
went_last: ["where was your most recent trip to", "which room did you go to last", "what was the last place I sent you"]
go_first: ["return to the first room you went to", "go back to the place I sent you first", "head to the room you visited first"]
visits: ["how often have you been in the {a}", "how many trips have you made to the {a}", "count how many times you've visited the {a}"]
again: ["one more time just like that", "same thing again", "repeat what you just did", "do that last one over"]
idle: ["which way are you pointing", "turn a quarter turn to the left", "stand still for two seconds", "what room is this"]

nearer:
  - of the {a} and the {b}, which is the shorter walk
  - which would you reach sooner, the {a} or the {b}
  - what's closer to you right now the {a} or the {b}
  - is the {a} or the {b} nearer
farther:
  - which is the longer walk, the {a} or the {b}
  - what's further away from you, the {a} or the {b}
  - between the {a} and the {b} which one is more distant
go_nearer:
  - go to the {a} or the {b}, whichever you're closer to
  - pick the nearer of the {a} and the {b} and walk there
  - head for whichever is the shorter walk, the {a} or the {b}
how_far: ["how long a walk is it to the {a} in metres", "roughly how far off is the {a}", "what's the distance from you to the {a}"]
next_to: ["what room is beside the {a}", "name a room that shares a wall with the {a}", "what's next door to the {a}"]
is_there: ["do we have a {thing} in the {a}", "can you check whether there's a {thing} in the {a}", "has the {a} got a {thing} in it"]
how_many: ["how many {thing}s has the {a} got", "count the {thing}s in the {a}", "tell me the number of {thing}s in the {a}"]
what_in: ["tell me what the {a} has in it", "what's to be seen in the {a}", "have a look in the {a} and tell me what's there"]
usually:
  - which room would normally have a {thing}
  - where would you expect a {thing} to be
  - in what room do people usually keep a {thing}
  - what's the likeliest room for a {thing}

vague_move: ["come forward a way", "walk on ahead some", "shift forwards a little"]
vague_turn: ["swing round by {n}", "give me a turn of {n}", "rotate yourself {n}"]
kitchen: ["my stomach's rumbling", "I could murder a sandwich", "I haven't eaten since breakfast", "I'm dying for a coffee"]
bathroom: ["I need to wash my hands", "nature calls", "I'm bursting for the loo", "I could do with freshening up"]
library: ["I need some peace to read in", "it's far too noisy here to think"]
bedroom: ["I can hardly keep my eyes open", "I'm ready for a nap"]

always_fast: ["from here on I want you at top speed", "always go as fast as you can", "I like it when you move at full speed, keep it that way"]
always_slow: ["from here on take things slowly", "always keep to a slow pace around me", "I'd rather you walked slowly in future"]
brief: ["you talk too much, be brief from now on", "shorter answers from here on", "I prefer short replies", "less chatter in future"]
routine:
  - whenever I say {name}, go to the {a} and after that the {b}
  - "{name} means visiting the {a} and then the {b}"
  - learn a routine called {name}, it's the {a} followed by the {b}
  - if I ever tell you {name} I want you to walk to the {a} then the {b}
perform: ["{name}", "time for {name}", "do {name} now"]
ban: ["the {a} is out of bounds from now on", "I never want you in the {a}", "as a rule, stay out of the {a}"]

handshake: ["let's shake on it", "come on, shake hands with me", "offer me a handshake"]
high_five: ["slap me a high five", "I deserve a high five"]
fist_bump: ["let's have a fist bump", "bump fists with me"]
wave: ["give our visitor a wave", "wave hello to the guest"]
bow: ["show some respect and bow", "give us a little bow"]
gesture_first: ["{gesture}, and afterwards head to the {a}", "{gesture} and when that's done go to the {a}"]
gesture_last: ["get over to the {a}, then {gesture}", "first walk to the {a} and after that {gesture}"]

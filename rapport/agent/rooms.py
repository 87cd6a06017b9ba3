"""What kinds of room there are, what else people call them, and what they are good for."""

from rapport.control.speech import NeedKind

SYNONYMS = [
    group.split(", ")
    for group in (
        "bathroom, restroom, rest room, washroom, toilet, lavatory, loo, wc",
        "hall, hallway, corridor, passage, passageway",
        "living room, lounge, sitting room, family room",
        "lab, laboratory",
        "lobby, foyer, reception, entrance hall",
        "meeting room, conference room, boardroom",
        "storage room, storeroom, store room, storage, stockroom",
        "cafeteria, canteen, cafe, mess hall",
        "kitchen, kitchenette, galley",
        "laundry, laundry room, utility room",
        "basement, cellar",
        "garden, yard, backyard",
        "charger, charging station, charging dock, docking station, dock",
        "main bedroom, master bedroom",
    )
]

# For each need, the rooms that suit it, best first.
SUITABLE: dict[NeedKind, list[str]] = {
    need: names.split(", ")  # type: ignore[misc]
    for need, names in {
        "food": "kitchen, cafeteria, break room, pantry, dining room, lunch room, restaurant, bar",
        "sleep": "bedroom, dormitory, guest room, cabin, living room",
        "toilet": "bathroom",
        "wash": "bathroom, shower, changing room, kitchen",
        "quiet": "quiet room, library, reading room, study, chapel, bedroom, office",
        "work": "office, study, studio, lab, workshop, library",
        "meet": "meeting room, seminar room, classroom, auditorium, living room",
        "relax": "living room, den, break room, game room, tv room, garden, terrace, lobby",
        "print": "printer, print room, copy room, mail room",
        "charge": "charger",
        "leave": "front door, exit, entrance, lobby, porch, hall",
        "laundry": "laundry",
    }.items()
}

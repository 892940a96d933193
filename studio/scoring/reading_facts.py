"""The names of facts about how a reply was read. They are stored beside the metrics' values."""

UNREADABLE = "unreadable"  # 1 if no answer could be found in the reply
PICK = "pick"  # the position, among the case's choices, of the one that the model picked
NORMALISED_PICK = "pick-normalised"  # the same, after allowing for the choices' lengths
SHOWN_AT = "pick-shown-at"  # the pick's position as the model saw it
LETTERS_MISSING = "letters-missing"  # 1 if the server gave no probability for some letter
OFF_SCHEMA = "off-schema"  # 1 if the reply is not one that a held model could have written
ACCEPTED = "accepted"  # 1 if the user has accepted this reading, which then scores 1
ALL_FIELDS_RIGHT = "all-fields"
FIELD = "field:"  # starts the name of one field's value: 1 if it is right, else 0

# What is wrong with a reply's calls. Each is 1 or 0, and one answer may have several.
WRONG_ACTION = "wrong-action"
WRONG_ARGUMENTS = "wrong-arguments"
MISSED_CALL = "missed-call"
NEEDLESS_CALL = "needless-call"
CALL_AS_TEXT = "call-as-text"  # this is also a missed or a needless call
MISTAKES = {
    WRONG_ACTION: "wrong action",
    WRONG_ARGUMENTS: "wrong arguments",
    MISSED_CALL: "missing action",
    NEEDLESS_CALL: "needless action",
    CALL_AS_TEXT: "call written as text",
}
EMPTY_REPLY = "empty-reply"  # wrong, with none of those mistakes; it is worked out and not stored
MISTAKE_TITLES = MISTAKES | {EMPTY_REPLY: "empty reply"}

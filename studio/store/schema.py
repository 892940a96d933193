"""The project file's format. A released migration never changes: add one below it."""

from sqlite_utils import Database, Migrations

from studio.store.format_3 import rewrite_run_setups

APPLICATION_ID = int.from_bytes(b"EvSt")
FORMAT_VERSION = 10

migrations = Migrations("eval-studio")

# The comments stay in the file, where `.schema` shows them. Lists and maps are JSON.
_FORMAT_1 = """
CREATE TABLE project (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    name TEXT NOT NULL,
    repeats INTEGER NOT NULL,
    settings TEXT NOT NULL, -- what a model starts with
    revision INTEGER NOT NULL -- counts the saves, so that a second window notices the first
);
CREATE TABLE scenarios (
    id TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    recipe TEXT NOT NULL,
    average_by TEXT NOT NULL,
    choosing TEXT NOT NULL -- the multiple-choice method; null for free text
);
CREATE TABLE prompts (
    scenario_id TEXT NOT NULL REFERENCES scenarios (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    messages TEXT NOT NULL,
    logic INTEGER NOT NULL, -- the messages are Jinja templates
    PRIMARY KEY (scenario_id, id)
);
CREATE TABLE cases (
    scenario_id TEXT NOT NULL REFERENCES scenarios (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    "values" TEXT NOT NULL,
    expected TEXT NOT NULL,
    wrong TEXT NOT NULL,
    tags TEXT NOT NULL,
    choices TEXT NOT NULL, -- empty unless the case is multiple choice
    enabled INTEGER NOT NULL,
    answers TEXT NOT NULL, -- produced elsewhere, by model
    "right" TEXT NOT NULL, -- positions among the choices, where their words do not tell them apart
    mc1 TEXT NOT NULL, -- positions of the choices that the metric mc1 picks among, if not all
    shots TEXT NOT NULL, -- positions among the scenario's examples
    PRIMARY KEY (scenario_id, id)
);
CREATE TABLE examples ( -- solved questions that stand before a case's own
    scenario_id TEXT NOT NULL REFERENCES scenarios (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    "values" TEXT NOT NULL,
    expected TEXT NOT NULL,
    choices TEXT NOT NULL,
    "right" TEXT NOT NULL,
    PRIMARY KEY (scenario_id, id)
);
CREATE TABLE slices (
    scenario_id TEXT NOT NULL REFERENCES scenarios (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    conditions TEXT NOT NULL,
    "any" INTEGER NOT NULL, -- one condition is enough
    PRIMARY KEY (scenario_id, id)
);
CREATE TABLE models (
    id TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    spec TEXT NOT NULL,
    label TEXT NOT NULL,
    settings TEXT NOT NULL,
    ticked INTEGER NOT NULL
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    created TEXT NOT NULL,
    finished INTEGER NOT NULL,
    parent INTEGER REFERENCES runs (id) ON DELETE SET NULL, -- the run that this one re-scored
    recorded INTEGER NOT NULL, -- its answers were made on another computer
    project_digest TEXT NOT NULL,
    identities TEXT NOT NULL, -- each model's digest or revision
    sizes TEXT NOT NULL, -- each model's bytes on disk
    name TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '',
    probe TEXT NOT NULL, -- how it varies its parent's questions, if it tests the test
    setup TEXT NOT NULL -- the frozen scenarios, models and repeats
);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    request TEXT, -- digest of model identity, messages and settings, if the answer may be reused
    repeat INTEGER NOT NULL,
    status TEXT NOT NULL,
    total_seconds REAL,
    first_token_seconds REAL,
    load_seconds REAL,
    tokens_per_second REAL,
    prompt_tokens INTEGER,
    answer_tokens INTEGER,
    loglikelihoods TEXT, -- of a multiple-choice case, in the order of its choices
    problem TEXT NOT NULL,
    text TEXT NOT NULL,
    thinking TEXT NOT NULL
);
CREATE INDEX answers_by_request ON answers (request);
CREATE TABLE measurements (
    id INTEGER PRIMARY KEY,
    comparison TEXT UNIQUE, -- digest of the cleaned-up texts and the encoder, if it may be reused
    "values" TEXT NOT NULL, -- by metric. Later runs add values and never change one
    truncated INTEGER NOT NULL,
    matched TEXT NOT NULL -- by metric: which expected answer gave the value, if not the first
);
CREATE TABLE results (
    run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    scenario INTEGER NOT NULL, -- these four are positions in the run's setup, from 0
    prompt INTEGER NOT NULL,
    model INTEGER NOT NULL,
    "case" INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    answer_id INTEGER NOT NULL REFERENCES answers (id),
    measurement_id INTEGER REFERENCES measurements (id), -- null: failed, or not scored yet
    PRIMARY KEY (run_id, scenario, "case", prompt, model, repeat)
) WITHOUT ROWID;
CREATE INDEX results_by_answer ON results (answer_id);
CREATE INDEX results_by_measurement ON results (measurement_id);
CREATE TABLE packed_results (
    run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    scenario INTEGER NOT NULL,
    arrays BLOB NOT NULL, -- a finished run's numbers as NumPy's .npz: a copy, made for speed
    PRIMARY KEY (run_id, scenario)
);
CREATE TABLE notes (
    scenario_id TEXT NOT NULL,
    case_id TEXT NOT NULL,
    text TEXT NOT NULL, -- the answer that the note is about
    note TEXT NOT NULL,
    PRIMARY KEY (scenario_id, case_id, text)
);
CREATE TABLE ratings (
    id INTEGER PRIMARY KEY,
    scenario_id TEXT NOT NULL, -- no foreign keys: undoing a case's deletion keeps its ratings
    case_id TEXT NOT NULL,
    text TEXT NOT NULL,
    other_text TEXT NOT NULL DEFAULT '', -- when two answers were compared
    rating TEXT NOT NULL CHECK (rating IN ('good', 'acceptable', 'bad', 'better', 'worse', 'tie')),
    source TEXT NOT NULL CHECK (source IN ('user', 'model')),
    created TEXT NOT NULL,
    UNIQUE (scenario_id, case_id, text, other_text)
)
"""


_FORMAT_2 = """
ALTER TABLE ratings ADD COLUMN asked TEXT /* digest of the case's values */ NOT NULL DEFAULT '';
ALTER TABLE project ADD COLUMN stop_when_clear INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD COLUMN checks TEXT /* on top of the recipe */ NOT NULL DEFAULT '[]';
ALTER TABLE measurements ADD COLUMN reasons TEXT /* a judge's or a check's */ NOT NULL DEFAULT '{}';
CREATE VIEW run_models AS
SELECT runs.id AS run_id, item.key AS model, json_extract(item.value, '$.spec') AS spec,
    json_extract(item.value, '$.label') AS label, json_extract(item.value, '$.settings') AS settings
FROM runs, json_each(runs.setup, '$.models') AS item;
CREATE VIEW run_prompts AS
SELECT runs.id AS run_id, scenario.key AS scenario, item.key AS prompt,
    json_extract(scenario.value, '$.name') AS scenario_name,
    json_extract(scenario.value, '$.recipe') AS recipe,
    json_extract(item.value, '$.name') AS name, json_extract(item.value, '$.messages') AS messages
FROM runs, json_each(runs.setup, '$.scenarios') AS scenario,
    json_each(scenario.value, '$.prompts') AS item;
CREATE VIEW run_cases AS
SELECT runs.id AS run_id, scenario.key AS scenario, item.key AS "case",
    json_extract(item.value, '$.id') AS case_id, json_extract(item.value, '$.name') AS name,
    json_extract(item.value, '$.values') AS "values",
    json_extract(item.value, '$.expected') AS expected, json_extract(item.value, '$.tags') AS tags
FROM runs, json_each(runs.setup, '$.scenarios') AS scenario,
    json_each(scenario.value, '$.cases') AS item;
CREATE VIEW run_answers AS
-- The LIMIT has each set-up read once, and not again for every answer.
SELECT results.run_id, p.scenario_name AS scenario, p.name AS prompt, m.spec AS model, m.label,
    m.settings, c.name AS "case", c.case_id, results.repeat, status, text AS answer, c.expected,
    c.tags, measurements."values" AS metrics, reasons, total_seconds, tokens_per_second, problem
FROM results
JOIN answers ON answers.id = answer_id
JOIN (SELECT * FROM run_models LIMIT -1) AS m USING (run_id, model)
JOIN (SELECT * FROM run_prompts LIMIT -1) AS p USING (run_id, scenario, prompt)
JOIN (SELECT * FROM run_cases LIMIT -1) AS c USING (run_id, scenario, "case")
LEFT JOIN measurements ON measurements.id = measurement_id;
CREATE VIEW run_metrics AS
SELECT run_id, scenario, prompt, model, label, settings, "case", repeat, tags,
    item.key AS metric, item.value
FROM run_answers, json_each(metrics) AS item
"""

_FORMAT_3 = """
CREATE TABLE case_versions ( -- the cases and solved examples that runs were made with
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE, -- of the content
    content TEXT NOT NULL -- the case, without the fields that are at their default
);
CREATE TABLE case_lists (
    digest TEXT PRIMARY KEY, -- of the versions' contents, joined by commas
    versions TEXT NOT NULL -- ids in case_versions, in order
);
CREATE TABLE run_scenarios ( -- the cases and examples, which are left empty in runs.setup
    run_id INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    scenario INTEGER NOT NULL, -- its position in the run's setup, from 0
    cases TEXT NOT NULL REFERENCES case_lists (digest),
    examples TEXT NOT NULL REFERENCES case_lists (digest),
    PRIMARY KEY (run_id, scenario)
);
CREATE TABLE attachments (
    digest TEXT PRIMARY KEY, -- SHA-256 of the content
    content BLOB NOT NULL -- last, so that other columns can be read without it
);
DROP VIEW run_cases;
CREATE VIEW run_cases AS
-- The CAST lets run_answers find a case by an index, rather than by reading them all.
SELECT run_id, scenario, CAST(item.key AS INTEGER) AS "case",
    json_extract(content, '$.id') AS case_id, json_extract(content, '$.name') AS name,
    coalesce(json_extract(content, '$.values'), json_object()) AS "values",
    coalesce(json_extract(content, '$.expected'), json_array()) AS expected,
    coalesce(json_extract(content, '$.tags'), json_object()) AS tags
FROM run_scenarios
CROSS JOIN case_lists ON case_lists.digest = run_scenarios.cases
CROSS JOIN json_each(versions) AS item
CROSS JOIN case_versions ON case_versions.id = item.value;
ALTER TABLE scenarios ADD COLUMN answer TEXT /* its kind and options */ NOT NULL DEFAULT '{}';
ALTER TABLE scenarios ADD COLUMN benchmark TEXT /* the public task */ NOT NULL DEFAULT '';
UPDATE scenarios SET benchmark = json_extract(choosing, '$.benchmark'), answer = json_object(
    'kind', 'multiple-choice', 'multiple_choice', json_remove(choosing, '$.benchmark')
) WHERE choosing != 'null';
-- Dropping a column checks the views, and SQLite 3.40 refuses their JSON calls unless trusted.
PRAGMA trusted_schema = ON;
ALTER TABLE scenarios DROP COLUMN choosing;
PRAGMA trusted_schema = OFF
"""

_FORMAT_4 = """
ALTER TABLE project ADD COLUMN sample INTEGER /* cases a run, or 0 for all */ NOT NULL DEFAULT 0;
ALTER TABLE project ADD COLUMN only_scorable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE prompts ADD COLUMN hold INTEGER /* to the answer's form */ NOT NULL DEFAULT 1;
ALTER TABLE prompts ADD COLUMN reasons INTEGER /* given first; null for the kind's default */;
ALTER TABLE prompts ADD COLUMN enabled INTEGER NOT NULL DEFAULT 1;
ALTER TABLE cases ADD COLUMN fields TEXT /* expected values, by name */ NOT NULL DEFAULT '{}';
ALTER TABLE cases ADD COLUMN accepted TEXT /* readings that pass */ NOT NULL DEFAULT '[]';
CREATE VIEW run_fields AS
SELECT run_id, scenario, CAST(item.key AS INTEGER) AS "case", field.key AS field,
    field.value AS expected
FROM run_scenarios
CROSS JOIN case_lists ON case_lists.digest = run_scenarios.cases
CROSS JOIN json_each(versions) AS item
CROSS JOIN case_versions ON case_versions.id = item.value
CROSS JOIN json_each(content, '$.fields') AS field
"""

# SQLite cannot change a UNIQUE constraint, so the ratings are copied into a new table. Renaming
# one would check the views, as dropping a column does.
_FORMAT_5 = """
CREATE TABLE earlier_ratings AS SELECT * FROM ratings;
DROP TABLE ratings;
CREATE TABLE ratings (
    id INTEGER PRIMARY KEY,
    scenario_id TEXT NOT NULL, -- no foreign keys: undoing a case's deletion keeps its ratings
    case_id TEXT NOT NULL,
    text TEXT NOT NULL,
    other_text TEXT NOT NULL DEFAULT '', -- when two answers were compared
    rating TEXT NOT NULL CHECK (rating IN ('good', 'acceptable', 'bad', 'better', 'worse', 'tie')),
    source TEXT NOT NULL CHECK (source IN ('user', 'model')),
    created TEXT NOT NULL,
    asked TEXT NOT NULL DEFAULT '', -- digest of the case's values
    rater TEXT NOT NULL DEFAULT '', -- a colleague's name, or empty for the user
    at_random INTEGER NOT NULL DEFAULT 0, -- the answer was drawn at random, whatever its score
    comment TEXT NOT NULL DEFAULT '',
    UNIQUE (scenario_id, case_id, text, other_text, rater)
);
INSERT INTO ratings (id, scenario_id, case_id, text, other_text, rating, source, created, asked)
SELECT * FROM earlier_ratings;
DROP TABLE earlier_ratings;
CREATE TABLE rating_samples ( -- what was drawn for the sheets that colleagues rate
    sheet TEXT NOT NULL,
    scenario_id TEXT NOT NULL,
    population TEXT NOT NULL, -- the ids of the cases that it was drawn from
    answers TEXT NOT NULL, -- each is [code, case id, asked, text, [model id, prompt id]]
    PRIMARY KEY (sheet, scenario_id)
)
"""

_FORMAT_6 = """
ALTER TABLE rating_samples ADD COLUMN graded TEXT /* codes with a grade */ NOT NULL DEFAULT '[]'
"""

_FORMAT_7 = """
ALTER TABLE prompts ADD COLUMN nearest_examples INTEGER NOT NULL DEFAULT 0;
ALTER TABLE prompts ADD COLUMN nearest_labels INTEGER NOT NULL DEFAULT 0;
ALTER TABLE prompts ADD COLUMN greedy INTEGER /* temperature 0 */ NOT NULL DEFAULT 0;
ALTER TABLE prompts ADD COLUMN made_from TEXT /* digests of questions */ NOT NULL DEFAULT '[]';
ALTER TABLE run_scenarios ADD COLUMN solved TEXT /* for nearest examples, if any */
    REFERENCES case_lists (digest);
CREATE TABLE case_splits ( -- ids of cases and digests of their questions, on either side
    scenario_id TEXT PRIMARY KEY,
    held_back TEXT NOT NULL,
    searched TEXT NOT NULL
);
CREATE TABLE final_tests ( -- each time that an improved prompt met held-back cases
    scenario_id TEXT NOT NULL,
    model TEXT NOT NULL,
    comparison TEXT NOT NULL, -- digest of what was compared, and on which cases
    number INTEGER NOT NULL, -- how often these cases had then been used for this model
    cases TEXT NOT NULL, -- their ids and the digests of their questions
    PRIMARY KEY (scenario_id, model, comparison)
)
"""

_FORMAT_8 = """
ALTER TABLE answers ADD COLUMN lowest_logprob REAL /* of the reply's least likely token */;
CREATE TABLE corrections ( -- what the user said is right, when reviewing a filled sheet
    scenario_id TEXT NOT NULL,
    question TEXT NOT NULL, -- digest of the row's values
    texts TEXT NOT NULL, -- by the heading of the answer's column
    PRIMARY KEY (scenario_id, question)
)
"""

_FORMAT_9 = """
ALTER TABLE scenarios ADD COLUMN "values" TEXT /* the same for every case */ NOT NULL DEFAULT '{}';
ALTER TABLE scenarios ADD COLUMN files TEXT /* behind those values */ NOT NULL DEFAULT '{}';
ALTER TABLE scenarios ADD COLUMN tools TEXT NOT NULL DEFAULT '[]';
ALTER TABLE scenarios ADD COLUMN picture_size INTEGER /* longest side */ NOT NULL DEFAULT 1024;
ALTER TABLE cases ADD COLUMN files TEXT /* names and digests, by variable */ NOT NULL DEFAULT '{}';
ALTER TABLE cases ADD COLUMN history TEXT /* earlier turns */ NOT NULL DEFAULT '[]';
ALTER TABLE cases ADD COLUMN tools TEXT NOT NULL DEFAULT '[]';
ALTER TABLE cases ADD COLUMN calls TEXT /* expected, or null if not said */ NOT NULL DEFAULT 'null';
ALTER TABLE examples ADD COLUMN files TEXT NOT NULL DEFAULT '{}';
ALTER TABLE answers ADD COLUMN calls TEXT /* of tools, if it made any */
"""

_FORMAT_10 = """
ALTER TABLE runs ADD COLUMN memory TEXT /* each is [model, method, bytes, bytes on a GPU] */
    NOT NULL DEFAULT '[]';
CREATE TABLE memory_uses ( -- what a model took when it last answered, for runs that reuse answers
    model TEXT PRIMARY KEY, -- digest of its identity, the method and the context size
    total INTEGER NOT NULL, -- bytes
    on_gpu INTEGER -- a part of the total, or null if that is not known
)
"""


def _execute(db: Database, script: str) -> None:
    # Not executescript, which would commit in the middle of the migration.
    for statement in script.split(";\n"):
        db.execute(statement)


@migrations()
def format_1(db: Database) -> None:
    _execute(db, _FORMAT_1)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


@migrations()
def format_2(db: Database) -> None:
    _execute(db, _FORMAT_2)
    db.execute("PRAGMA user_version = 2")


@migrations()
def format_3(db: Database) -> None:
    _execute(db, _FORMAT_3)
    rewrite_run_setups(db)
    db.execute("PRAGMA user_version = 3")


@migrations()
def format_4(db: Database) -> None:
    _execute(db, _FORMAT_4)
    db.execute("PRAGMA user_version = 4")


@migrations()
def format_5(db: Database) -> None:
    _execute(db, _FORMAT_5)
    db.execute("PRAGMA user_version = 5")


@migrations()
def format_6(db: Database) -> None:
    _execute(db, _FORMAT_6)
    db.execute("PRAGMA user_version = 6")


@migrations()
def format_7(db: Database) -> None:
    _execute(db, _FORMAT_7)
    db.execute("PRAGMA user_version = 7")


@migrations()
def format_8(db: Database) -> None:
    _execute(db, _FORMAT_8)
    db.execute("PRAGMA user_version = 8")


@migrations()
def format_9(db: Database) -> None:
    _execute(db, _FORMAT_9)
    db.execute("PRAGMA user_version = 9")


@migrations()
def format_10(db: Database) -> None:
    _execute(db, _FORMAT_10)
    db.execute("PRAGMA user_version = 10")

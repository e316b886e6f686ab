-- `file` is a row of the table `files`, which every index has.
CREATE TABLE notes(file INTEGER PRIMARY KEY, id TEXT NOT NULL COLLATE NOCASE, json TEXT NOT NULL);
CREATE INDEX notes_by_id ON notes(id);
CREATE TABLE links(target TEXT, file INTEGER, PRIMARY KEY(target, file)) WITHOUT ROWID;
CREATE INDEX links_by_file ON links(file);
CREATE TABLE errors(signature TEXT, file INTEGER, PRIMARY KEY(signature, file)) WITHOUT ROWID;
CREATE INDEX errors_by_file ON errors(file);
CREATE TABLE problems(file INTEGER NOT NULL, json TEXT NOT NULL);
CREATE INDEX problems_by_file ON problems(file);
CREATE TABLE entries(id TEXT PRIMARY KEY, file INTEGER NOT NULL, summary TEXT NOT NULL, remarks TEXT NOT NULL);
CREATE INDEX entries_by_file ON entries(file);
CREATE TABLE flags(entries_changed INTEGER NOT NULL);
INSERT INTO flags VALUES (0);

-- What search can find. A row is never used twice, so an old slot cannot point at a new document.
CREATE TABLE documents(
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER, -- NULL for a marker
    segment INTEGER, -- NULL until the next search indexes its words
    kind INTEGER NOT NULL,
    id TEXT NOT NULL COLLATE NOCASE,
    path TEXT NOT NULL,
    title TEXT NOT NULL,
    tags TEXT NOT NULL,
    summary TEXT NOT NULL,
    from_index TEXT NOT NULL DEFAULT '', -- what people wrote of it in an index
    digest TEXT NOT NULL,
    size INTEGER NOT NULL);
CREATE INDEX documents_by_file ON documents(file);
CREATE INDEX documents_by_segment ON documents(segment);
CREATE INDEX documents_by_id ON documents(id);
CREATE TABLE bodies(row INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE segments(id INTEGER PRIMARY KEY, has_losses INTEGER NOT NULL, slots BLOB NOT NULL);
CREATE TABLE postings(segment INTEGER, key TEXT, bytes BLOB NOT NULL, PRIMARY KEY(segment, key)) WITHOUT ROWID;

CREATE TRIGGER document_gone AFTER DELETE ON documents BEGIN
    DELETE FROM bodies WHERE row = old.row;
    UPDATE segments SET has_losses = 1 WHERE id = old.segment AND NOT has_losses;
END;
CREATE TRIGGER document_described AFTER UPDATE OF from_index ON documents BEGIN
    UPDATE segments SET has_losses = 1 WHERE id = old.segment AND NOT has_losses;
END;

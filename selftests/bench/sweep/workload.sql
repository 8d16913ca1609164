-- SPDX-License-Identifier: GPL-2.0-only
PRAGMA foreign_keys = ON;
CREATE TABLE shelf(id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT UNIQUE COLLATE NOCASE);
CREATE TABLE book(id INTEGER PRIMARY KEY, shelf REFERENCES shelf ON DELETE CASCADE,
	title TEXT NOT NULL, price REAL CHECK (price >= 0), cover BLOB DEFAULT x'00ff');
CREATE TABLE log(what);
CREATE INDEX by_price ON book(price, title);
CREATE VIEW cheap AS SELECT title, price FROM book WHERE price < 9;
CREATE TRIGGER gone AFTER DELETE ON book BEGIN INSERT INTO log VALUES (old.title); END;
BEGIN;
INSERT INTO shelf(label) VALUES ('top'), ('middle'), ('bottom');
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40)
	INSERT INTO book(shelf, title, price) SELECT i % 3 + 1, printf('book %02d', i), i * 0.75 FROM n;
SAVEPOINT before;
UPDATE book SET price = price * 2 WHERE title LIKE '%1_';
ROLLBACK TO before;
INSERT INTO shelf(label) VALUES ('TOP') ON CONFLICT(label) DO UPDATE SET label = 'upper' RETURNING id;
COMMIT;
SELECT label, count(*), round(avg(price), 2), max(title) FROM shelf JOIN book ON shelf = shelf.id
	GROUP BY label HAVING count(*) > 1 ORDER BY 3 DESC;
SELECT title, rank() OVER (ORDER BY price DESC), sum(price) OVER (ROWS 2 PRECEDING) FROM cheap;
SELECT DISTINCT upper(substr(title, 1, 6)), hex(cover), CAST(price AS INTEGER) / 10 FROM book
	WHERE id IN (SELECT id FROM book WHERE price BETWEEN 3 AND 20) OR title GLOB '*40';
SELECT label FROM shelf UNION SELECT title FROM cheap EXCEPT SELECT 'middle' ORDER BY 1 LIMIT 5;
SELECT key, value, date('2000-01-31', '+1 month') FROM json_each('{"a": [1, 2], "b": null}');
CREATE VIRTUAL TABLE words USING fts5(body);
INSERT INTO words SELECT title FROM cheap;
SELECT count(*) FROM words WHERE words MATCH 'book';
DELETE FROM shelf WHERE label = 'bottom';
SELECT group_concat(what) FROM log;
ALTER TABLE log ADD COLUMN seen DEFAULT 0;
ANALYZE;
DROP VIEW cheap;
PRAGMA integrity_check;

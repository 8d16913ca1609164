-- SPDX-License-Identifier: GPL-2.0-only
-- The caller makes the table scale(n), whose one row says how many rows to work on.
CREATE TABLE book(id INTEGER PRIMARY KEY, title TEXT, price REAL);
CREATE INDEX by_title ON book(title);
WITH RECURSIVE each(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM each, scale WHERE i < n)
	INSERT INTO book SELECT i, printf('book %x', i * 7919 % 100003), i * 0.75 FROM each;
SELECT count(*) FROM (SELECT substr(title, 1, 8), avg(price) FROM book GROUP BY 1);
SELECT count(*) FROM book a JOIN book b ON a.title = b.title WHERE a.title LIKE '%a%';
UPDATE book SET title = upper(title) || price WHERE id % 3 = 0;
SELECT sum(length(json_object('title', title, 'price', price))) FROM book;
DELETE FROM book WHERE id % 2 = 0;

/** Describes, creates and alters PostgreSQL's tables. */
@NullMarked
package io.tenon.connect.jdbc.dialect.postgres.catalog;

import org.jspecify.annotations.NullMarked;

/** Sends a sink's batches to PostgreSQL. */
@NullMarked
package io.tenon.connect.jdbc.dialect.postgres.write;

import org.jspecify.annotations.NullMarked;

/** Reads PostgreSQL for lookups and sources. */
@NullMarked
package io.tenon.connect.jdbc.dialect.postgres.read;

import org.jspecify.annotations.NullMarked;

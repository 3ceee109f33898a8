/** The dialect of PostgreSQL 12 and later. */
@NullMarked
package io.tenon.connect.jdbc.dialect.postgres;

import org.jspecify.annotations.NullMarked;

/** The dialect of PostgreSQL 12 and later. */
@NullMarked
package io.tenon.connect.jdbc.postgres;

import org.jspecify.annotations.NullMarked;

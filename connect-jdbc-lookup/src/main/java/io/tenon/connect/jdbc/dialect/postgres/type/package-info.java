/** PostgreSQL's column types, with the coercion and the reading of each. */
@NullMarked
package io.tenon.connect.jdbc.dialect.postgres.type;

import org.jspecify.annotations.NullMarked;

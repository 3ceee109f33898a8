/** PostgreSQL's sessions: their settings, their errors and the outcome of their commits. */
@NullMarked
package io.tenon.connect.jdbc.dialect.postgres.session;

import org.jspecify.annotations.NullMarked;

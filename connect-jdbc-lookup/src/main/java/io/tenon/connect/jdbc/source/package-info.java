/**
 * The JDBC source: finds tables, reads each behind a cursor that no open transaction can pass, and
 * makes a changelog of it.
 */
@NullMarked
package io.tenon.connect.jdbc.source;

import org.jspecify.annotations.NullMarked;

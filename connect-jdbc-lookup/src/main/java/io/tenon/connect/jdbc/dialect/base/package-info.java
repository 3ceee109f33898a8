/**
 * A sink and a lookup on plain JDBC, for the dialects that supply their {@link
 * io.tenon.connect.jdbc.dialect.base.DialectParts}.
 */
@NullMarked
package io.tenon.connect.jdbc.dialect.base;

import org.jspecify.annotations.NullMarked;

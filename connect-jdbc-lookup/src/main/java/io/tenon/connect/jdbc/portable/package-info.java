/**
 * A sink and a lookup on plain JDBC, for the dialects that supply their {@link
 * io.tenon.connect.jdbc.portable.Parts}.
 */
@NullMarked
package io.tenon.connect.jdbc.portable;

import org.jspecify.annotations.NullMarked;

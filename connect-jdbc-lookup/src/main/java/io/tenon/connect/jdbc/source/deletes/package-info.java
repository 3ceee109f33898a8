/** The known keys of a table, from which the source infers deletes. */
@NullMarked
package io.tenon.connect.jdbc.source.deletes;

import org.jspecify.annotations.NullMarked;

/** The source's offsets, and the check that a table is still the one that an offset came from. */
@NullMarked
package io.tenon.connect.jdbc.source.offset;

import org.jspecify.annotations.NullMarked;

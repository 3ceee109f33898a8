/** The one coercion layer: from whatever a record holds to what a column's type needs. */
@NullMarked
package io.tenon.connect.core.value;

import org.jspecify.annotations.NullMarked;

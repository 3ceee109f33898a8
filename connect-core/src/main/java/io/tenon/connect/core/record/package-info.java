/** Connect's records: paths to their fields, their positions and their sizes. */
@NullMarked
package io.tenon.connect.core.record;

import org.jspecify.annotations.NullMarked;

/** The watermarks of source partitions, their idleness, and the judging of late records. */
@NullMarked
package io.tenon.connect.sql.time;

import org.jspecify.annotations.NullMarked;

/** Reads partitions with a consumer that joins no group, and notices a truncated log. */
@NullMarked
package io.tenon.connect.transforms.kafka;

import org.jspecify.annotations.NullMarked;

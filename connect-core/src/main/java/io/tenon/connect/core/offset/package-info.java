/**
 * Where a sink reads each partition from, and what it commits to Kafka. This package notices
 * offsets that were moved, topics that were created anew, and partitions that were added.
 */
@NullMarked
package io.tenon.connect.core.offset;

import org.jspecify.annotations.NullMarked;

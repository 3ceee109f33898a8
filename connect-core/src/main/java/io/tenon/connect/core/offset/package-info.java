/**
 * Where a sink starts each partition, and what it commits to Kafka. This package detects offsets
 * that were moved, topics that were re-created, and partitions that were added.
 */
@NullMarked
package io.tenon.connect.core.offset;

import org.jspecify.annotations.NullMarked;

/**
 * The aggregate functions of scripts. Each works in two steps. A {@link
 * io.tenon.connect.sql.aggregate.PartialAggregate} sums up some changes of a group before the
 * shuffle, and a {@link io.tenon.connect.sql.aggregate.TotalAggregate} merges those after it. No
 * result depends on how the changes were divided among partial aggregates.
 */
@NullMarked
package io.tenon.connect.sql.aggregate;

import org.jspecify.annotations.NullMarked;

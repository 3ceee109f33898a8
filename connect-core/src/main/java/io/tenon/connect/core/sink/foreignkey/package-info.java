/**
 * Writes tables that foreign keys tie, whose changes Kafka delivers in no common order.
 *
 * <p>The writer holds every record of such a table in a queue, and writes the queues in rounds,
 * parents first. A change that cannot be written yet waits, with the later changes of its row,
 * while other rows go on. Two things make a change wait:
 *
 * <ul>
 *   <li>The database refuses it, or would: its parent is missing, or its row still has children.
 *   <li>The database would accept it too early. A delete that cascades would destroy children that
 *       the source moved away first, and any delete would leave an unread backlog of children with
 *       no parent. {@link io.tenon.connect.core.sink.foreignkey.SourceOrder} holds such changes
 *       back by a watermark over all the connector's partitions.
 * </ul>
 *
 * <p>All of this package belongs to the writer thread.
 */
@NullMarked
package io.tenon.connect.core.sink.foreignkey;

import org.jspecify.annotations.NullMarked;

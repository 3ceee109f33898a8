package io.tenon.connect.core.sink.buffer;

import org.jspecify.annotations.Nullable;

/**
 * What a change event or a tombstone with a null key needs, if its table turns out to have no key
 * either.
 *
 * @param former the row in {@code before}, as a record that would insert it. It is null unless the
 *     event is an update or a delete that has such a row
 * @param inOrder whether the topic has one partition. Kafka spreads records with no key over all
 */
public record KeylessEvent(@Nullable BufferedRecord former, boolean inOrder) {}

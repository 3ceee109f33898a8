/**
 * Debezium's change events. This is the one place that recognises a change event and reads its
 * parts.
 *
 * <p>{@link Envelope} recognises an event and returns its {@link Operation}, its rows and its
 * source. {@link BeforeImage} says whether the former row can be trusted. {@link RowChange} is an
 * event's content as plain data, and {@link EnvelopeCopier} writes that back into an envelope.
 * {@link SourceEvent} reads the position and the time of the change from {@code source}.
 */
@NullMarked
package io.tenon.connect.core.cdc;

import org.jspecify.annotations.NullMarked;

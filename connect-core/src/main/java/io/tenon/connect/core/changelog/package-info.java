/**
 * The rules by which a filter, a join or a new key turns one changelog into another.
 *
 * <p>A <i>step</i> is a transform or a stage. The goal is that a table at the end of a chain of
 * steps equals the result of the same SQL on the source table. Dropping a record is not enough for
 * that: if an update makes a row fail a filter, the row's earlier version is already in the table.
 * The step must <i>retract</i> that version, which means emit a delete for it.
 *
 * <h2>Two forms of changelog</h2>
 *
 * <ul>
 *   <li>A <i>change event</i> has an operation, the new row and the <i>before image</i>, which is
 *       the row as it was before the change. A step applies itself to both rows, and {@link
 *       Retractions} turns the two results into events.
 *   <li>An <i>upsert stream</i> has keyed rows, and a <i>tombstone</i> (a null value) for each
 *       delete. It has no before images, so a step can retract a row only under the key that the
 *       record already has.
 * </ul>
 *
 * <h2>What a step needs</h2>
 *
 * <p>A filter, a projection or a lookup with one match keeps the key, so it needs no before image.
 * {@link OnFiltered} says what it emits for an excluded row, and {@link FilteredRow} carries that
 * row's version to the sink.
 *
 * <p>A step that computes the key or the topic from the row, or turns one row into several, can
 * find its former results only from a whole before image. Without one it reports a bad record
 * rather than leave a stale row.
 *
 * <h2>Steps keep no state</h2>
 *
 * <p>A plain record does not show whether it is an upsert or an independent fact, and a tombstone
 * does not show whether a delete event preceded it. Remembering earlier records would answer both
 * questions, but the answers would change after a restart. A step therefore decides from the record
 * and from {@link ChainContext}, which is derived from the connector's options and includes the
 * {@link Destination}.
 */
@NullMarked
package io.tenon.connect.core.changelog;

import org.jspecify.annotations.NullMarked;

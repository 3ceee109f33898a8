package io.tenon.connect.core.store;

import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * An insert whose rows come from one or more streams of the same table.
 *
 * @param streamOfRow gives, for the index of a row, the index of its stream in {@code streams}
 */
public record StreamInsert(
    Insert insert, List<InsertIntent.Stream> streams, IntUnaryOperator streamOfRow) {}

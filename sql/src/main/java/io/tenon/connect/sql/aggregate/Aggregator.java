package io.tenon.connect.sql.aggregate;

import io.tenon.connect.sql.eval.Evaluator;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Schema;

/**
 * A call of an aggregate function that has been type-checked and compiled.
 *
 * @param argument gives what a partial aggregate takes of a row, or null if the row does not count.
 *     Only this step can find a row bad, so a bad record changes no aggregate
 */
public record Aggregator(
    Schema type,
    Evaluator argument,
    Supplier<? extends PartialAggregate> partials,
    Supplier<? extends TotalAggregate> totals) {}

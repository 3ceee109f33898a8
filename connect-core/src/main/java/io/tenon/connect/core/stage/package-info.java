/**
 * Stages: transforms that a Tenon connector runs itself, a batch at a time. Unlike a transform that
 * the worker runs, a stage can look up many keys at once, and can emit several records for one.
 *
 * <h2>Running a chain</h2>
 *
 * <p>{@link StageChain} holds one {@link ChainedStage} for each alias in {@code stages}. Any
 * transform can be a stage. A transform that implements {@link Stage} gets whole batches. Results
 * are pushed downstream through {@link StageOutput}, each with the index of the input record that
 * it came from, so the connector knows which offset to commit or dead-letter.
 *
 * <pre>
 * records -&gt; StageBatcher -&gt; StageBatcher -&gt; ... -&gt; the connector's StageOutput
 *            (first stage)   (second stage)
 * </pre>
 *
 * <h2>Keeping a changelog correct</h2>
 *
 * <p>The package {@code changelog} explains why a step must retract rows. Tenon's own transforms do
 * that themselves. The chain does it in three further cases:
 *
 * <ul>
 *   <li>Kafka's Filter can only drop a record, so a {@link RowPredicate} runs in its place and
 *       emits the deletes.
 *   <li>If an update changes whether a router's predicate matches, {@link RouterRetractor} deletes
 *       the row under its former topic or key.
 *   <li>Unwrapping loses the before image, so an {@link UnwrappingStage} leaves the unwrapping
 *       until the last stage that needs the image has run.
 * </ul>
 *
 * <h2>Options and validation</h2>
 *
 * <p>{@link PluginConfig} is the configuration of one transform or predicate, and {@link
 * StageOptions} that of one stage. {@link ChainOptions} derives the context that steps consult. At
 * submission, {@link StageCheck} validates each plugin, and {@link ColumnFlow} checks the columns
 * that the plugins name.
 */
@NullMarked
package io.tenon.connect.core.stage;

import org.jspecify.annotations.NullMarked;

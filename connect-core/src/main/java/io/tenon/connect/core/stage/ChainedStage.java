package io.tenon.connect.core.stage;

import io.tenon.connect.core.metrics.MetricGroup;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;
import org.jspecify.annotations.Nullable;

/** One stage of a chain: a configured transform and its optional predicate. */
final class ChainedStage<R extends ConnectRecord<R>> implements AutoCloseable {
  private final Transformation<R> transform;
  private final @Nullable Predicate<R> predicate;
  private final boolean negate;

  /** Set if the transform is Kafka's Filter and the predicate can run in its place. */
  private final @Nullable RowPredicate<R> filter;

  private final @Nullable RouterRetractor<R> retractor;
  private final @Nullable NullReplacementCheck nullCheck;

  @SuppressWarnings("unchecked") // A transform takes the records of any connector.
  ChainedStage(StageOptions options, MetricGroup metrics) {
    PluginConfig own = options.transform();
    PluginConfig condition = options.predicate();
    transform = own.create(Transformation.class);
    nullCheck = NullReplacementCheck.ofStage(own);
    Predicate<R> test = condition == null ? null : condition.create(Predicate.class);
    predicate = test;
    negate = options.negate();
    if (condition != null && test != null) {
      condition.withContext(() -> test.configure(condition.options()));
    }
    if (transform instanceof Stage<R> stage) {
      own.withContext(() -> stage.configureStage(own.options(), metrics));
    } else {
      own.withContext(() -> transform.configure(own.options()));
    }
    RowPredicate<R> onRows = test instanceof RowPredicate<R> ofRows ? ofRows : null;
    filter = transform.getClass().getName().equals(ChainOptions.KAFKA_FILTER) ? onRows : null;
    // Another project's transform is assumed to be able to change a record's topic or key.
    boolean mayMoveRows = !(transform instanceof Stage<R> stage) || stage.needsBeforeImage();
    retractor =
        onRows != null && filter == null && mayMoveRows
            ? new RouterRetractor<>(this::appliesTo, onRows::dependsOnRow, this::apply)
            : null;
  }

  /** Wraps a transform that is already configured, and has no predicate. */
  private ChainedStage(Transformation<R> transform) {
    this.transform = transform;
    predicate = null;
    negate = false;
    filter = null;
    retractor = null;
    nullCheck = null;
  }

  /** Returns whether the stage treats the rows inside a change event as it treats plain rows. */
  boolean readsChangeEvents() {
    return filter != null
        || (transform instanceof Stage
            && !(transform instanceof UnwrappingStage)
            && (predicate == null || predicate instanceof RowPredicate));
  }

  boolean needsBeforeImage() {
    return transform instanceof Stage<R> stage && stage.needsBeforeImage();
  }

  /**
   * Returns the stage that does the postponed unwrapping, or null if there is none. See {@link
   * UnwrappingStage#postponeUnwrapping}.
   */
  @Nullable ChainedStage<R> postponeUnwrapping() {
    Transformation<R> later =
        transform instanceof UnwrappingStage<R> stage ? stage.postponeUnwrapping() : null;
    return later == null ? null : new ChainedStage<>(later);
  }

  void check() {
    if (transform instanceof Stage<R> stage) {
      stage.check();
    }
  }

  void abort(Thread caller) {
    if (transform instanceof Stage<R> stage) {
      stage.abort(caller);
    }
  }

  @Override
  public void close() {
    try (predicate) {
      transform.close();
    }
  }

  /**
   * Returns whether the transform gets the record. Other records bypass the stage. A filter gets
   * every record, because it evaluates the predicate itself.
   */
  boolean appliesTo(R record) {
    return predicate == null || filter != null || predicate.test(record) != negate;
  }

  /** Returns the delete that must precede the record, or null. See {@link RouterRetractor}. */
  @Nullable R retraction(R record, boolean applies) {
    return retractor == null ? null : retractor.retraction(record, applies);
  }

  /** Transforms a batch. An ordinary transform gets its records one at a time. */
  void applyAll(List<R> records, StageOutput<R> results) {
    if (transform instanceof Stage<R> stage) {
      stage.applyAll(records, results);
      return;
    }
    for (int i = 0; i < records.size(); i++) {
      R record = records.get(i);
      R result;
      try {
        result = filter == null ? apply(record) : filter.filter(record, !negate);
      } catch (RuntimeException e) {
        results.reject(i, Stage.classify(record, e));
        continue;
      }
      if (result != null) {
        results.add(i, result);
      }
    }
  }

  private @Nullable R apply(R record) {
    if (nullCheck != null) {
      nullCheck.check(record);
    }
    return transform.apply(record);
  }
}

package io.tenon.connect.core.stage;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.record.RecordPosition;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;
import org.jspecify.annotations.Nullable;

/** One stage of a chain, with its predicate. */
final class ChainedStage<R extends ConnectRecord<R>> implements AutoCloseable {
  private final Transformation<R> transform;
  private final @Nullable Predicate<R> predicate;
  private final boolean negate;

  /** The predicate, if the transform is Kafka's Filter and the predicate can take its place. */
  private final @Nullable RowPredicate<R> filter;

  private final @Nullable RouterRetractor<R> retractor;
  private final @Nullable NullReplacementCheck nullCheck;

  /** A result or a rejection of the stage before, for the chain's record at {@code index}. */
  private record Item<R>(int index, @Nullable R record, @Nullable BadRecordException rejection) {}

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
    boolean mayMoveRows = !(transform instanceof Stage<R> stage) || stage.needsBeforeImage();
    retractor =
        onRows != null && filter == null && mayMoveRows
            ? new RouterRetractor<>(this::appliesTo, onRows::dependsOnRow, this::apply)
            : null;
  }

  /** Of a transform that is configured already. */
  private ChainedStage(Transformation<R> transform) {
    this.transform = transform;
    predicate = null;
    negate = false;
    filter = null;
    retractor = null;
    nullCheck = null;
  }

  /** Whether the stage does to the rows of a change event what it does to plain ones. */
  boolean readsChangeEvents() {
    return filter != null
        || (transform instanceof Stage
            && !(transform instanceof UnwrappingStage)
            && (predicate == null || predicate instanceof RowPredicate));
  }

  boolean needsBeforeImage() {
    return transform instanceof Stage<R> stage && stage.needsBeforeImage();
  }

  /** As {@link UnwrappingStage#postponeUnwrapping}. It is null for any other stage. */
  @Nullable ChainedStage<R> postponeUnwrapping() {
    Transformation<R> later =
        transform instanceof UnwrappingStage<R> stage ? stage.postponeUnwrapping() : null;
    return later == null ? null : new ChainedStage<>(later);
  }

  /** Gathers what it is given into batches for this stage, whose results go to {@code next}. */
  StageOutput<R> inputTo(StageOutput<R> next) {
    return new BatchingInput(next);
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

  private boolean appliesTo(R record) {
    return predicate == null || filter != null || predicate.test(record) != negate;
  }

  private @Nullable R apply(R record) {
    if (nullCheck != null) {
      nullCheck.check(record);
    }
    return transform.apply(record);
  }

  private void applyEach(List<R> records, StageOutput<R> results) {
    for (int i = 0; i < records.size(); i++) {
      R result;
      try {
        R record = records.get(i);
        result = filter == null ? apply(record) : filter.filter(record, !negate);
      } catch (RuntimeException e) {
        results.reject(i, classify(records.get(i), e));
        continue;
      }
      if (result != null) {
        results.add(i, result);
      }
    }
  }

  private static BadRecordException classify(ConnectRecord<?> record, RuntimeException failure) {
    if (failure instanceof DataException) {
      return new BadRecordException(String.valueOf(failure.getMessage()));
    }
    throw new TaskFailure(RecordPosition.of(record), failure);
  }

  private final class BatchingInput implements StageOutput<R> {
    private final StageOutput<R> next;
    private final List<Item<R>> items = new ArrayList<>();
    private final List<R> taken = new ArrayList<>();

    /** Where each taken record stands among the items. */
    private final List<Integer> places = new ArrayList<>();

    BatchingInput(StageOutput<R> next) {
      this.next = next;
    }

    @Override
    public void add(int index, R record) {
      boolean takes;
      R retraction;
      try {
        takes = appliesTo(record);
        retraction = retractor == null ? null : retractor.retraction(record, takes);
      } catch (RuntimeException e) {
        reject(index, classify(record, e));
        return;
      }
      if (retraction != null) {
        hold(new Item<>(index, retraction, null));
      }
      if (takes) {
        taken.add(record);
        places.add(items.size());
      }
      hold(new Item<>(index, takes ? null : record, null));
    }

    @Override
    public void reject(int index, BadRecordException cause) {
      hold(new Item<>(index, null, cause));
    }

    @Override
    public void flush() {
      OrderedOutput outlet = new OrderedOutput();
      if (transform instanceof Stage<R> stage) {
        stage.applyAll(taken, outlet);
      } else {
        applyEach(taken, outlet);
      }
      outlet.passUpTo(items.size());
      items.clear();
      taken.clear();
      places.clear();
      next.flush();
    }

    private void hold(Item<R> item) {
      items.add(item);
      if (items.size() >= StageChain.BATCH) {
        flush();
      }
    }

    /** Puts the stage's results back among the items that passed it by. */
    private final class OrderedOutput implements StageOutput<R> {
      private int passed;

      @Override
      public void add(int index, R result) {
        next.add(reach(index), result);
      }

      @Override
      public void reject(int index, BadRecordException cause) {
        next.reject(reach(index), cause);
      }

      @Override
      public void flush() {
        next.flush();
      }

      private int reach(int index) {
        int place = places.get(index);
        passUpTo(place);
        return items.get(place).index;
      }

      void passUpTo(int end) {
        for (; passed < end; passed++) {
          Item<R> item = items.get(passed);
          if (item.rejection != null) {
            next.reject(item.index, item.rejection);
          } else if (item.record != null) {
            next.add(item.index, item.record);
          }
        }
      }
    }
  }
}

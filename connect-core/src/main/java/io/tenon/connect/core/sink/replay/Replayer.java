package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.sink.append.ReplacingStamper;
import io.tenon.connect.core.sink.append.ReplayAppender;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.config.ReplayOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.mapping.InPlaceStamper;
import io.tenon.connect.core.sink.mapping.RowStamper;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.replay.LetterBacklog.Received;
import io.tenon.connect.core.stage.NullReplacementCheck;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOptions;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.WorkerDecoder;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers a task's dead letters, and replays them in rounds, since each round reads the original
 * topics once. It works in short slices on the task's thread, which alone may use the worker's
 * converters and transforms.
 */
public final class Replayer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replayer.class);
  private static final Duration SLICE = Duration.ofSeconds(1);

  private final SinkOptions options;
  private final TableCatalog store;
  private final WorkerDecoder decoder;
  private final StageChain<SinkRecord> stages;
  private final ChangeMapper mapper;
  private final ReplayContext context;
  private final Retrier retrier;
  private final Clock clock;
  private final MetricGroup metrics = new MetricGroup();
  private final Outcomes outcomes;
  private final Set<String> topics = new HashSet<>();

  private final LetterBacklog backlog;
  private final Supplier<QueueProgress> progress;

  private @Nullable ReplayRound round;

  /** The first dead letter that must stop the task, once the others are written. */
  private @Nullable String stop;

  /** The first dead letter that the round has left for the next one. */
  private @Nullable DeadLetter awaited;

  /** Is told what has become of each dead letter. */
  final class Outcomes {
    private final BiConsumer<SinkRecord, BadRecordException> reporter;
    private final LongAdder written = metrics.counter("rows-written", "Inserts and upserts sent");
    private final LongAdder deleted = metrics.counter("rows-deleted", "Deletes sent");
    private final LongAdder skipped =
        metrics.counter("records-skipped", "Dead letters that were overtaken, or replayed already");
    private final LongAdder rejected = metrics.counter("records-rejected", "Bad records");

    private Outcomes(BiConsumer<SinkRecord, BadRecordException> reporter) {
      this.reporter = reporter;
    }

    void written(Received letter, List<TableChange> changes) {
      changes.forEach(
          change -> (change.kind() == StatementBatch.Kind.DELETE ? deleted : written).increment());
      skipped.add(changes.isEmpty() ? 1 : 0);
      backlog.remove(letter);
    }

    void skipped(Received letter) {
      written(letter, List.of());
    }

    void rejected(Received letter, BadRecordException cause) {
      reporter.accept(letter.consumed(), cause);
      rejected.increment();
      backlog.remove(letter);
    }

    /** Returns true if a dead letter that a foreign key has refused stays for the next round. */
    boolean carriesOver(Received letter) {
      return backlog.carryOver(letter);
    }

    /** The first connector must get further before the dead letter can be written. */
    void postponed(Received letter) {
      awaited = requireNonNullElse(awaited, letter.letter());
    }

    void inDoubt(Received letter, String doubt) {
      if (options.replay().onDoubt() == ReplayOptions.OnDoubt.SKIP) {
        LOG.warn("Skipping the dead letter of {}", doubt);
        skipped(letter);
      } else {
        stop =
            requireNonNullElse(
                stop,
                "cannot replay %s. Set %s=skip to leave such records out, or %<s=write to write them anyway"
                    .formatted(doubt, ReplayOptions.ON_DOUBT));
      }
    }
  }

  /**
   * The replayer closes the decoder and the store. Its stages get the {@link ChainContext} of the
   * calling thread.
   *
   * @param reporter is given each dead letter that is still bad, and throws if the task must stop
   */
  public Replayer(
      Map<String, String> config,
      SinkOptions options,
      TableCatalog store,
      WorkerDecoder decoder,
      Supplier<QueueProgress> progress,
      BiConsumer<SinkRecord, BadRecordException> reporter,
      Clock clock) {
    this.options = options;
    this.store = store;
    this.decoder = decoder;
    this.progress = progress;
    this.clock = clock;
    outcomes = new Outcomes(reporter);
    backlog = new LetterBacklog(options.bufferBytes(), clock);
    retrier =
        new Retrier(
            options.retry(),
            clock,
            metrics.counter("retries", "Tries that met an outage")::increment);
    stages = new StageChain<>(StageOptions.of(config), ChainContext.current(), metrics);
    TopicReader reader;
    try {
      reader = new TopicReader(decoder.clientOptions(config), clock);
    } catch (RuntimeException e) {
      stages.close();
      throw e;
    }
    RowStamper.Factory stampers =
        options.store() instanceof AppendOptions appends
            ? ReplacingStamper.factory(appends)
            : (target, unused) -> new InPlaceStamper(target);
    mapper = new ChangeMapper(options, store, stampers, () -> topics, clock);
    RecordMapper records =
        new RecordMapper(
            decoder, NullReplacementCheck.ofTransforms(config), stages, options, mapper);
    ReplayTarget target = targetOf(records, reader);
    context =
        new ReplayContext(
            options,
            reader,
            new DeadLetterIndex(reader, options.replay().connector()),
            records,
            target,
            new LogPruner(
                target.log(),
                reader,
                config.getOrDefault("errors.deadletterqueue.topic.name", "").strip(),
                clock));
  }

  public MetricGroup metrics() {
    return metrics;
  }

  /** Takes a record of the dead-letter topic, which no transform has seen. */
  public void add(SinkRecord consumed) {
    ConsumerRecord<byte[], byte[]> read = WorkerDecoder.bytesOf(consumed);
    DeadLetter letter = DeadLetter.of(read);
    String wanted = options.replay().connector();
    if (letter == null && options.replay().onDoubt() != ReplayOptions.OnDoubt.SKIP) {
      throw new MisconfigurationException(
          RecordPosition.of(consumed)
              + ": the record has no headers that give its first position, so it cannot be"
              + (" replayed. Set " + ReplayOptions.ON_DOUBT + "=skip to leave such records out. A")
              + " connector adds those headers under"
              + " errors.deadletterqueue.context.headers.enable=true");
    } else if (letter == null || !(wanted.isEmpty() || wanted.equals(letter.connector()))) {
      outcomes.skipped.increment();
      return;
    }
    topics.add(letter.first().topic());
    backlog.add(consumed, letter, LetterBacklog.sizeOf(read));
    round = null;
  }

  /** Does a slice of work, if a round is due or under way. */
  public void work() {
    long now = clock.nanoTime();
    if (backlog.isDue()) {
      int before = backlog.letters().size();
      try {
        advance(() -> clock.nanoTime() - now < SLICE.toNanos());
      } catch (TableChangedException e) {
        mapper.invalidate(e.table());
        round = null;
      } catch (FencedException e) {
        LOG.debug("Another replay has come first, so the round starts over", e);
        round = null;
        // The jitter keeps two replays from fencing each other in turn.
        clock.sleep(Duration.ofMillis(ThreadLocalRandom.current().nextLong(SLICE.toMillis())));
      } catch (OutageException e) {
        retrier.backOff(e);
      }
      if (backlog.letters().size() < before) {
        retrier.succeeded();
      }
    }
    if (isIdle()) {
      round = null;
      backlog.gatherMore();
    }
  }

  /** Whether further dead letters must wait. */
  public boolean isBusy() {
    return !backlog.isGathering();
  }

  /** The first offset of each partition whose dead letter is not settled. */
  public Map<TopicPartition, Long> firstUnsettled() {
    return backlog.firstOffsets();
  }

  public boolean isIdle() {
    return backlog.letters().isEmpty();
  }

  public void forget(Collection<TopicPartition> partitions) {
    backlog.forget(partitions);
    round = null;
  }

  @Override
  public void close() {
    TopicReader reader = context.reader();
    try (decoder;
        store;
        stages;
        reader) {
      metrics.close();
    }
  }

  private void advance(BooleanSupplier hasTime) {
    ReplayRound current = round;
    if (current == null) {
      Set<String> queues = new HashSet<>();
      backlog.letters().forEach(each -> queues.addAll(each.letter().queues()));
      context.deadLetters().follow(queues);
      if (context.deadLetters().catchUp(hasTime)) {
        LOG.info(
            "Replaying {} dead letters, for which it reads what followed them in {}",
            backlog.letters().size(),
            topics);
        round = new ReplayRound(distinctLetters(), context, outcomes, clock);
      }
      return;
    }
    if (current.advance(hasTime)) {
      round = null;
      if (!backlog.isSettled()) {
        throw whyUnsettled();
      }
      backlog.gatherMore();
    }
  }

  private ConnectException whyUnsettled() {
    DeadLetter letter = awaited;
    return letter == null
        ? new MisconfigurationException(requireNonNull(stop))
        : new OutageException(
            "the dead letter of %s waits for the connector %s to commit further; if that is not running, resume it"
                .formatted(DeadLetter.positionOf(letter.first()), letter.connector()),
            null);
  }

  /** A crash of the first connector can leave a dead letter in its topic twice. */
  private List<Received> distinctLetters() {
    stop = null;
    awaited = null;
    backlog.startRound(progress.get());
    Map<String, Received> byId = new LinkedHashMap<>();
    for (Received each : List.copyOf(backlog.letters())) {
      if (byId.putIfAbsent(DeadLetter.idOf(each.letter().first()), each) != null) {
        outcomes.skipped(each);
      }
    }
    return List.copyOf(byId.values());
  }

  private ReplayTarget targetOf(RecordMapper records, TopicReader reader) {
    if (store instanceof TableStore tables) {
      return new TransactionalTarget(options, tables, mapper.logVersions(), reader);
    }
    AppendStore appends = (AppendStore) store;
    return new AppendTarget(
        (AppendOptions) options.store(),
        appends,
        new ReplayAppender(appends, mapper, retrier, clock),
        records,
        reader);
  }
}

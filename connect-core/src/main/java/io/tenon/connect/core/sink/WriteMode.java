package io.tenon.connect.core.sink;

import io.tenon.connect.core.offset.ConsumerGroup;
import io.tenon.connect.core.offset.RecordVersions;
import io.tenon.connect.core.offset.TruncateOrdering;
import io.tenon.connect.core.progress.StallMonitor;
import io.tenon.connect.core.sink.append.AppendWriter;
import io.tenon.connect.core.sink.append.ReplacingStamper;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.foreignkey.ForeignKeyWriter;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.mapping.InPlaceStamper;
import io.tenon.connect.core.sink.mapping.RowStamper;
import io.tenon.connect.core.sink.transactional.OffsetStore;
import io.tenon.connect.core.sink.transactional.StoredOffsetTracker;
import io.tenon.connect.core.sink.watermark.WatermarkExchange;
import io.tenon.connect.core.sink.writer.BatchWriter;
import io.tenon.connect.core.sink.writer.WriterContext;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.store.TableStore;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.worker.WorkerConsumer;

/** How a sink writes, which follows from its kind of store. The rest of the pipeline is common. */
sealed interface WriteMode {
  static WriteMode of(SinkOptions options, TableCatalog store) {
    if (options.store() instanceof AppendOptions appends) {
      return new AppendOnly(appends, (AppendStore) store);
    }
    TableStore tables = (TableStore) store;
    return new Transactional(
        options,
        tables,
        options.exactlyOnce() ? new StoredOffsetTracker(tables) : OffsetStore.NONE);
  }

  /** The writer, with the row stamper of this mode. */
  BatchWriter newWriter(
      WriterContext context,
      ConsumedTopics topics,
      WatermarkExchange watermarks,
      StallMonitor stalls);

  OffsetStore offsets();

  /**
   * Whether the database stores how far each partition has been written. Such progress must not
   * part the results of one record, nor pass a dead letter that has not been delivered.
   */
  boolean storesProgress();

  /** Whether each record needs a version from its position in Kafka. */
  boolean versionsFromKafka();

  ConsumerGroup joinGroup(
      WorkerConsumer consumer, RecordVersions versions, TruncateOrdering truncates, Clock clock);

  /** A database that changes rows in place, and can store offsets in the same transaction. */
  record Transactional(SinkOptions options, TableStore store, OffsetStore offsets)
      implements WriteMode {
    @Override
    public BatchWriter newWriter(
        WriterContext context,
        ConsumedTopics topics,
        WatermarkExchange watermarks,
        StallMonitor stalls) {
      RowStamper.Factory stampers = (target, unused) -> new InPlaceStamper(target);
      return new ForeignKeyWriter(
          context,
          store,
          new ChangeMapper(options, store, stampers, topics, context.clock()),
          offsets,
          watermarks,
          stalls.watch(store));
    }

    @Override
    public boolean storesProgress() {
      return options.exactlyOnce();
    }

    @Override
    public boolean versionsFromKafka() {
      return false;
    }

    /** With no version to compare, the last write of a key wins, so the order of writes matters. */
    @Override
    public ConsumerGroup joinGroup(
        WorkerConsumer consumer, RecordVersions versions, TruncateOrdering truncates, Clock clock) {
      boolean dependsOnOrder =
          (options.policy().mayUpsert() || options.deletes()) && options.versionField().isEmpty();
      return new ConsumerGroup(
          consumer,
          options.exactlyOnce() ? store.partitions() : null,
          versions,
          dependsOnOrder,
          truncates,
          clock);
    }
  }

  /** A database that only appends rows. An upsert or a delete is a row with a newer version. */
  record AppendOnly(AppendOptions options, AppendStore store) implements WriteMode {
    @Override
    public BatchWriter newWriter(
        WriterContext context,
        ConsumedTopics topics,
        WatermarkExchange watermarks,
        StallMonitor stalls) {
      RowStamper.Factory stampers = ReplacingStamper.factory(options);
      return new AppendWriter(
          context,
          options,
          store,
          new ChangeMapper(context.options(), store, stampers, topics, context.clock()));
    }

    /** Intents recognise the records that are read again, so reading starts at Kafka's offsets. */
    @Override
    public OffsetStore offsets() {
      return OffsetStore.NONE;
    }

    @Override
    public boolean storesProgress() {
      return options.keepsIntents();
    }

    @Override
    public boolean versionsFromKafka() {
      return options.versionsFromKafka();
    }

    @Override
    public ConsumerGroup joinGroup(
        WorkerConsumer consumer, RecordVersions versions, TruncateOrdering truncates, Clock clock) {
      return new ConsumerGroup(
          consumer,
          options.keepsState() ? store.partitions() : null,
          versions,
          false,
          truncates,
          clock);
    }
  }
}

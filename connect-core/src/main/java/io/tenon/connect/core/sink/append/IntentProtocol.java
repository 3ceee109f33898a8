package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Appends exactly once to a store with no transactions. A stream is the records of one consumed
 * partition that go to one table. For each batch:
 *
 * <ol>
 *   <li>{@link InDoubtRecovery} resolves each earlier insert whose outcome is unknown.
 *   <li>{@link ExactlyOnceAppender} claims an {@link InsertIntent} for each stream's range of
 *       offsets, by compare-and-set.
 *   <li>The store runs an insert only while its intents are the newest of their streams. That
 *       fences a zombie task.
 *   <li>{@link StreamStates#finish} stores that the intents are done.
 * </ol>
 */
final class IntentProtocol implements AppendProtocol {
  private final AppendStore store;
  private final ChangeMapper mapper;
  private final StreamStates states;

  IntentProtocol(AppendStore store, ChangeMapper mapper, Clock clock) {
    this(store, mapper, new StreamStates(store, clock, record -> record.route.source()));
  }

  IntentProtocol(AppendStore store, ChangeMapper mapper, StreamStates states) {
    this.store = store;
    this.mapper = mapper;
    this.states = states;
  }

  @Override
  public void expect(List<BufferedRecord> batch) {
    states.expect(batch);
  }

  @Override
  public boolean isStored(BufferedRecord record) {
    Table table = mapper.insertedInto(record);
    return table != null && states.of(record, table.name()).isStored(record);
  }

  /** An upsert is idempotent, so it needs no intent. */
  @Override
  public boolean needsIntent(TableChange change) {
    return !change.target().upserts();
  }

  @Override
  public void startWriting(List<BufferedRecord> records) {
    states.startBatch(records);
  }

  @Override
  public Map<Appender, List<TableChange>> claim(
      List<TableChange> changes, Retrier retrier, Consumer<BufferedRecord> stored) {
    List<TableChange> unsent = new InDoubtRecovery(store, states, retrier, stored).resolve(changes);
    return ExactlyOnceAppender.claim(store, states, unsent);
  }

  @Override
  public void finish() {
    states.finish();
  }

  @Override
  public void forget(Set<TopicPartition> partitions) {
    states.forget(partitions);
  }
}

package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.FencedInsert;
import io.tenon.connect.core.store.InsertIntent;
import io.tenon.connect.core.store.StreamInsert;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The changes of one insert, and the range of each stream among them. */
final class StreamChanges {
  private final List<TableChange> changes;
  private final int[] streamOfRow;
  private final List<StreamState> streams = new ArrayList<>();
  private final List<BufferedRecord> firsts = new ArrayList<>();
  private final List<BufferedRecord> lasts = new ArrayList<>();

  StreamChanges(List<TableChange> changes, StreamStates all) {
    this.changes = changes;
    streamOfRow = new int[changes.size()];
    Map<StreamState, Integer> indexes = new HashMap<>();
    for (int row = 0; row < changes.size(); row++) {
      BufferedRecord record = changes.get(row).record();
      StreamState state = all.of(changes.get(row));
      Integer stream = indexes.get(state);
      if (stream == null) {
        stream = streams.size();
        indexes.put(state, stream);
        streams.add(state);
        firsts.add(record);
        lasts.add(record);
      }
      lasts.set(stream, record);
      streamOfRow[row] = stream;
    }
  }

  /** In the order of their first changes. */
  List<StreamState> streams() {
    return streams;
  }

  StreamInsert insert() {
    return new StreamInsert(
        InsertBuilder.of(changes),
        streams.stream().map(StreamState::stream).toList(),
        row -> streamOfRow[row]);
  }

  /** A claim of each stream's range. */
  List<InsertIntent.Claim> claimsFor(FencedInsert insert) {
    return IntStream.range(0, streams.size())
        .mapToObj(
            i ->
                streams
                    .get(i)
                    .claim(firsts.get(i), lasts.get(i), insert.token(), insert.metadata(i)))
        .toList();
  }
}

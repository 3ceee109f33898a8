package io.tenon.connect.core.sink;

import io.tenon.connect.core.table.Attempt;
import io.tenon.connect.core.table.Intent;
import io.tenon.connect.core.table.StreamInsert;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The changes of one insert, and the range of each stream among them. */
final class StreamChanges {
  private final List<Change> changes;
  private final int[] streamOfRow;
  private final List<IntentLane> lanes = new ArrayList<>();
  private final List<Event> firsts = new ArrayList<>();
  private final List<Event> lasts = new ArrayList<>();

  StreamChanges(List<Change> changes, IntentLanes all) {
    this.changes = changes;
    streamOfRow = new int[changes.size()];
    Map<IntentLane, Integer> indexes = new HashMap<>();
    for (int row = 0; row < changes.size(); row++) {
      Event event = changes.get(row).event();
      IntentLane lane = all.of(changes.get(row));
      Integer stream = indexes.get(lane);
      if (stream == null) {
        stream = lanes.size();
        indexes.put(lane, stream);
        lanes.add(lane);
        firsts.add(event);
        lasts.add(event);
      }
      lasts.set(stream, event);
      streamOfRow[row] = stream;
    }
  }

  /** In the order of their first changes. */
  List<IntentLane> lanes() {
    return lanes;
  }

  StreamInsert insert() {
    return new StreamInsert(
        Inserts.of(changes),
        lanes.stream().map(IntentLane::stream).toList(),
        row -> streamOfRow[row]);
  }

  /** A claim of each stream's range. */
  List<Intent.Claim> claimsFor(Attempt attempt) {
    return IntStream.range(0, lanes.size())
        .mapToObj(
            i -> lanes.get(i).claim(firsts.get(i), lasts.get(i), attempt.token(), attempt.terms(i)))
        .toList();
  }
}

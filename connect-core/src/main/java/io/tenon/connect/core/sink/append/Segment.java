package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.TableChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The first changes of a table's batch, made ready to insert with the help of the stored rows. The
 * next segment is made only after this one has been inserted.
 */
final class Segment {
  final List<TableChange> rows = new ArrayList<>();

  /** The records that have nothing left to do. */
  final List<BufferedRecord> skipped = new ArrayList<>();

  final Map<TableChange, BadRecordException> refused = new LinkedHashMap<>();

  /** How many of the changes the segment accounts for. */
  int length;

  /** Makes the segments of one table's changes. */
  interface Source {
    /** Unless errors are tolerated, the segment ends with the first record that it refuses. */
    Segment next(List<TableChange> changes, boolean errorsTolerated);
  }
}

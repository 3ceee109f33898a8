package io.tenon.connect.core.sink.buffer;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.RowOrigin;
import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.changelog.FilteredRow;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.VersionField;
import io.tenon.connect.core.sink.config.WritePolicy;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Gives buffered records their versions, and marks the deletes that may be skipped. */
final class VersionEncoder {

  /** The estimated heap of a version and of a change event's {@code source}. */
  private static final int VERSION_BYTES = 256;

  private final @Nullable VersionField versionField;
  private final WritePolicy policy;
  private final boolean deletesByAppending;
  private final boolean remembersDeletes;
  private final boolean addsUp;

  VersionEncoder(SinkOptions options) {
    versionField =
        options.versionField().isEmpty() ? null : new VersionField(options.versionField());
    policy = options.policy();
    deletesByAppending = options.store().deletesByAppending();
    remembersDeletes = options.remembersDeletes();
    addsUp = options.rows().adds();
  }

  int bytesOfVersion() {
    return versionField == null ? 0 : VERSION_BYTES;
  }

  /**
   * Where rows are changed in place, a truncate has a version only if that is its exact position.
   * With none, it removes every row.
   */
  void readTruncate(SinkRecord record, BufferedRecord buffered) {
    if (versionField != null && (deletesByAppending || versionField.isLogPosition())) {
      readLogPosition(versionField, record, false, buffered);
    }
  }

  /** Reads the record's version, and decides whether it is a delete that may be skipped. */
  void readDeleteAndVersion(SinkRecord record, @Nullable Object row, BufferedRecord buffered) {
    Object filtered = buffered.deletes ? FilteredRow.of(record) : null;
    if (buffered.deletes) {
      buffered.ofFilteredRow = filtered != null;
      buffered.mayHavePlaceholders = BeforeImage.mayOnlySeemWhole(record, record.value());
      buffered.followsDeleteEvent =
          record.value() == null
              && policy.ofEvents() != null
              && RowOrigin.hasDebeziumMetadata(record);
    }
    try {
      if (versionField != null) {
        readVersion(versionField, record, filtered == null ? row : filtered, buffered);
      }
      buffered.redundant |= buffered.deletes && addsUp;
    } catch (BadRecordException e) {
      if (!buffered.isDeleteOfNoRow() && !buffered.ofFilteredRow) {
        throw e;
      }
      buffered.redundant = true;
    }
  }

  /**
   * Where rows are changed in place, a delete needs no version from its row. That is fortunate,
   * since a version in {@code before} may be only a placeholder.
   */
  private void readVersion(
      VersionField field, SinkRecord record, @Nullable Object row, BufferedRecord buffered) {
    if (buffered.deletes && !policy.deletes().areApplied()) {
      return;
    }
    buffered.redundant = record.value() == null && field.skipsTombstones();
    boolean inFormerRow = buffered.deletes && !field.isOutsideRow() && !buffered.ofFilteredRow;
    boolean unconditional = inFormerRow && !deletesByAppending;
    if (inFormerRow
        && deletesByAppending
        && buffered.isChangeEvent
        && buffered.image == BeforeImage.PARTIAL) {
      throw BeforeImage.missing(
          Operation.DELETE, SinkOptions.VERSION_FIELD, ", or version.field=source");
    }
    readLogPosition(field, record, unconditional, buffered);
    if (!buffered.redundant && !unconditional) {
      buffered.version =
          buffered.logVersion == null ? field.read(record, row) : buffered.logVersion;
    }
  }

  private void readLogPosition(
      VersionField field, SinkRecord record, boolean unconditional, BufferedRecord buffered) {
    Object value = record.value();
    if (value != null
        && (remembersDeletes || field.followsLog())
        && Envelope.isChangeEvent(value)) {
      buffered.source = SourceEvent.of(value, record.key());
      buffered.logVersion = field.readInLog(record, buffered.source);
      buffered.formerVersion = unconditional ? field.readFormer(record) : null;
    }
  }
}

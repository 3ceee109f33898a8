package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.cdc.ControlRecords;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.LogPosition;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordEncoder;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.ChangeMapper;
import io.tenon.connect.core.stage.NullReplacementCheck;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOutput;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.worker.WorkerDecoder;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Takes the bytes of records the whole way that the first connector does: through the converters,
 * the transforms and the stages, to changes of tables. Dead letters and the records that followed
 * them go the same way, so their rows are compared by the table's own key.
 */
final class RecordMapper {
  private final WorkerDecoder decoder;
  private final List<NullReplacementCheck> replacedNulls;
  private final StageChain<SinkRecord> stages;
  private final SinkOptions options;
  private final RecordEncoder encoder;
  private final ChangeMapper mapper;
  private final ControlRecords control = new ControlRecords();

  RecordMapper(
      WorkerDecoder decoder,
      List<NullReplacementCheck> replacedNulls,
      StageChain<SinkRecord> stages,
      SinkOptions options,
      ChangeMapper mapper) {
    this.decoder = decoder;
    this.replacedNulls = replacedNulls;
    this.stages = stages;
    this.options = options;
    this.mapper = mapper;
    encoder = new RecordEncoder(options, false);
  }

  /**
   * Throws {@link TableChangedException} if a table was altered, for these records or otherwise.
   */
  List<MappedRecord> map(List<ConsumerRecord<byte[], byte[]>> records) {
    List<MappedRecord> all = records.stream().map(MappedRecord::new).toList();
    List<MappedRecord> origins = new ArrayList<>();
    List<SinkRecord> transformed = new ArrayList<>();
    for (MappedRecord record : all) {
      SinkRecord decoded = decode(record);
      if (decoded != null) {
        replacedNulls.forEach(nulls -> nulls.checkResult(decoded));
        origins.add(record);
        transformed.add(decoded);
      }
    }
    stage(origins, transformed);
    mapper.startBatch();
    mapper.logVersions().startAttempt();
    origins.forEach(record -> bind(record, 0));
    return all;
  }

  /** Maps the record's results to changes, with this version from Kafka. */
  void bind(MappedRecord record, long kafkaVersion) {
    record.changes.clear();
    for (BufferedRecord result : record.results) {
      result.kafkaVersion = kafkaVersion;
      try {
        mapper.map(result, record.changes::add);
      } catch (BadRecordException e) {
        mapper.checkTablesOnce();
        record.fail(e.at(record.position()));
      }
    }
  }

  /** Returns null if the record is dropped, is bad, or changes no particular row. */
  private @Nullable SinkRecord decode(MappedRecord record) {
    try {
      SinkRecord converted = decoder.convert(record.bytes);
      Object value =
          options.store().parsesJsonText()
                  && converted.value() instanceof String text
                  && text.contains("\"op\"")
              ? parsed(text)
              : converted.value();
      Operation operation = options.unwraps() ? Envelope.operationOf(value) : null;
      Number inLog = operation == null ? null : LogPosition.of(Envelope.source(value));
      record.inLog = inLog == null ? null : Numbers.toDecimal(inLog);
      record.truncates = operation == Operation.TRUNCATE;
      SinkRecord result = record.truncates ? null : decoder.transform(converted);
      return result == null || isDebeziumsOwn(result) ? null : result;
    } catch (OutageException | MisconfigurationException e) {
      throw e;
    } catch (RetriableException e) {
      throw new OutageException(record.position() + ": " + e.getMessage(), e);
    } catch (RuntimeException e) {
      // The worker would dead-letter the record for any exception of a converter or a transform.
      record.fail(new BadRecordException(String.valueOf(e.getMessage())).at(record.position()));
      return null;
    }
  }

  /** A transform may yet make JSON of a text that is none. */
  private static @Nullable Object parsed(String text) {
    try {
      return Json.readMessage(text);
    } catch (BadRecordException notJson) {
      return text;
    }
  }

  private boolean isDebeziumsOwn(SinkRecord record) {
    return options.unwraps()
        && control.matches(record.originalTopic(), record.key(), record.value())
        && !options.router().isMapped(record.topic());
  }

  private void stage(List<MappedRecord> origins, List<SinkRecord> records) {
    StageOutput<SinkRecord> output =
        new StageOutput<>() {
          @Override
          public void add(int index, SinkRecord result) {
            BufferedRecord encoded = encoder.encode(result, records.get(index));
            if (encoded.state() == BufferedRecord.State.REJECTED) {
              origins.get(index).fail(encoded.rejection());
            } else if (encoded.truncated() != null) {
              origins.get(index).truncates = true;
            } else {
              origins.get(index).results.add(encoded);
            }
          }

          @Override
          public void reject(int index, BadRecordException cause) {
            origins.get(index).fail(cause.at(origins.get(index).position()));
          }

          @Override
          public void flush() {}
        };
    // The stages unbind their context, and this thread runs the transforms too.
    ChainContext ofTransforms = ChainContext.current();
    try {
      stages.applyAll(records, output);
    } finally {
      ofTransforms.bind();
    }
  }
}

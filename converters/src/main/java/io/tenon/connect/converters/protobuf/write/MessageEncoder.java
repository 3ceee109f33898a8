package io.tenon.connect.converters.protobuf.write;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.converters.protobuf.schema.MessageLayout;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a value apart into the values of a message's fields, and encodes those. */
final class MessageEncoder implements ProtobufValueWriter {
  private final Supplier<List<FieldEncoder>> planner;
  private final Function<Object, @Nullable Object[]> splitter;
  private @Nullable List<FieldEncoder> fields;

  /** The writer writes the field's tag too, or nothing if the value is the field's zero. */
  record FieldEncoder(FieldDescriptor field, ProtobufValueWriter writer) {}

  /** The fields are planned when the first value is written, since a type may contain itself. */
  MessageEncoder(
      Supplier<List<FieldEncoder>> planner, Function<Object, @Nullable Object[]> splitter) {
    this.planner = planner;
    this.splitter = splitter;
  }

  @Override
  public void write(ProtobufOutput out, Object value) throws IOException {
    if (fields == null) {
      // Keys are compared as bytes, so the order must be the one that every library uses.
      fields =
          planner.get().stream()
              .sorted(Comparator.comparingInt(each -> each.field.getNumber()))
              .toList();
    }
    @Nullable Object[] values = splitter.apply(value);
    boolean hasNulls = false;
    for (FieldEncoder each : fields) {
      Object member = values[each.field.getIndex()];
      try {
        if (member != null) {
          each.writer.write(out, member);
        } else if (each.field.isRequired()) {
          throw new BadRecordException("the field is required, and null");
        }
      } catch (BadRecordException e) {
        throw ValuePaths.inField(each.field.getName(), e);
      }
      hasNulls |= member == null;
    }
    for (FieldEncoder each : hasNulls ? fields : List.<FieldEncoder>of()) {
      if (values[each.field.getIndex()] == null && !each.field.hasPresence()) {
        out.coded().writeUInt32(MessageLayout.NULL_FIELDS, each.field.getNumber());
      }
    }
  }
}

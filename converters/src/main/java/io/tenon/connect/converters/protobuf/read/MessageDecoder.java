package io.tenon.connect.converters.protobuf.read;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.converters.protobuf.schema.MessageLayout;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes the fields of a message, and has an assembler make one value of them. */
final class MessageDecoder implements ProtobufValueReader {
  /** Fields with lower numbers are found in an array. */
  private static final int DENSE_NUMBERS = 512;

  private final Supplier<List<FieldDecoder>> planner;
  private final Function<@Nullable Object[], Object> assembler;
  private final boolean refusesUnknown;
  private final boolean allowsNulls;
  private final Map<Integer, FieldDecoder> sparse = new HashMap<>();
  private @Nullable FieldDecoder[] dense = {};
  private FieldDecoder @Nullable [] fields;

  /** The fields are planned when the first message is read, since a type may contain itself. */
  MessageDecoder(
      Supplier<List<FieldDecoder>> planner,
      Function<@Nullable Object[], Object> assembler,
      boolean refusesUnknown,
      boolean allowsNulls) {
    this.planner = planner;
    this.assembler = assembler;
    this.refusesUnknown = refusesUnknown;
    this.allowsNulls = allowsNulls;
  }

  @Override
  public Object read(ProtobufInput in) throws IOException {
    int limit = in.coded.pushLimit(in.coded.readRawVarint32());
    Object value = readBody(in);
    in.coded.popLimit(limit);
    return value;
  }

  /** Reads up to the input's limit. */
  Object readBody(ProtobufInput in) throws IOException {
    FieldDecoder[] all = fields == null ? plan() : fields;
    in.nesting.enter();
    in.allocations.spend(1 + all.length / 8);
    @Nullable Object[] values = new Object[all.length];
    FieldDecoder field = null;
    try {
      for (int tag = in.coded.readTag(); tag != 0; tag = in.coded.readTag()) {
        field = find(WireFormat.getTagFieldNumber(tag));
        if (field == null) {
          readUnknown(in.coded, tag, values);
        } else {
          field.decode(in, WireFormat.getTagWireType(tag), values);
        }
      }
      for (int i = 0; i < all.length; i++) {
        if (values[i] == null) {
          field = all[i];
          values[i] = field.absent();
        } else if (values[i] == FieldDecoder.NULL) {
          values[i] = null;
        }
      }
    } catch (BadRecordException e) {
      throw field == null ? e : ValuePaths.inField(field.name, e);
    }
    in.nesting.leave();
    return assembler.apply(values);
  }

  private @Nullable FieldDecoder find(int number) {
    return number < dense.length ? dense[number] : sparse.get(number);
  }

  private void readUnknown(CodedInputStream in, int tag, @Nullable Object[] values)
      throws IOException {
    int number = WireFormat.getTagFieldNumber(tag);
    if (number == MessageLayout.NULL_FIELDS
        && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
      FieldDecoder field = find(in.readUInt32() & Integer.MAX_VALUE);
      // An application may have set the field since, and have kept the list as an unknown field.
      if (field != null && values[field.index] == null && allowsNulls) {
        values[field.index] = FieldDecoder.NULL;
      }
    } else if (refusesUnknown) {
      throw new BadRecordException(
          "the schema has no field " + number + "; add one, or set unknown.fields=ignore");
    } else if (!in.skipField(tag)) {
      throw new BadRecordException("the message ends a group that it has not started");
    }
  }

  private FieldDecoder[] plan() {
    FieldDecoder[] all = planner.get().toArray(FieldDecoder[]::new);
    dense =
        new FieldDecoder
            [Math.min(
                DENSE_NUMBERS, Stream.of(all).mapToInt(field -> field.number).max().orElse(0) + 1)];
    for (FieldDecoder field : all) {
      if (field.number < dense.length) {
        dense[field.number] = field;
      } else {
        sparse.put(field.number, field);
      }
    }
    fields = all;
    return all;
  }
}

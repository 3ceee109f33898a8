package io.tenon.connect.converters.protobuf.read;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.WireFormat;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.converters.protobuf.schema.MessageLayout;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decodes one field of a message into its place among the values of the message's fields. */
final class FieldDecoder {
  /** Stands for a null that {@link MessageLayout#NULL_FIELDS} has listed. */
  static final Object NULL = new Object();

  final String name;
  final int number;
  final int index;
  private final int wireType;
  private final Shape shape;
  private final boolean isRequired;

  /** Whether the field is declared as a map, and is not only a list that looks like one. */
  private final boolean isDeclaredMap;

  /** The indexes of the other fields of its oneof. */
  private final int[] rivals;

  private final ProtobufValueReader reader;
  private final Supplier<@Nullable Object> ifAbsent;

  private enum Shape {
    SCALAR,
    MESSAGE,
    LIST,
    MAP
  }

  /** The reader of a map gives each entry as an array of its key and its value. */
  FieldDecoder(
      FieldDescriptor field, ProtobufValueReader reader, Supplier<@Nullable Object> ifAbsent) {
    this.reader = reader;
    this.ifAbsent = ifAbsent;
    name = field.getName();
    number = field.getNumber();
    index = field.getIndex();
    wireType = field.getLiteType().getWireType();
    isRequired = field.isRequired();
    isDeclaredMap = field.isMapField();
    if (field.isRepeated()) {
      shape = MessageLayout.isMap(field) ? Shape.MAP : Shape.LIST;
    } else {
      shape = field.getType() == FieldDescriptor.Type.MESSAGE ? Shape.MESSAGE : Shape.SCALAR;
    }
    OneofDescriptor oneof = field.getRealContainingOneof();
    rivals =
        oneof == null
            ? new int[0]
            : oneof.getFields().stream()
                .mapToInt(FieldDescriptor::getIndex)
                .filter(each -> each != index)
                .toArray();
  }

  void decode(ProtobufInput in, int givenWireType, @Nullable Object[] values) throws IOException {
    if (givenWireType != wireType) {
      decodePacked(in, givenWireType, values);
    } else if (shape == Shape.LIST) {
      add(in, listIn(values));
    } else if (shape == Shape.MAP) {
      @Nullable Object[] entry = (Object[]) reader.read(in);
      put(mapIn(values), entry);
    } else {
      in.needsMerge |= shape == Shape.MESSAGE && values[index] != null;
      values[index] = reader.read(in);
      for (int rival : rivals) {
        values[rival] = null;
      }
    }
  }

  /** The value of the field if the message lacks it. */
  @Nullable Object absent() {
    if (isRequired) {
      throw new BadRecordException("the field is required, and missing");
    }
    return switch (shape) {
      case LIST -> new ArrayList<>(0);
      case MAP -> new HashMap<>();
      case SCALAR, MESSAGE -> ifAbsent.get();
    };
  }

  /**
   * The library would take a field of another wire type for an unknown one, and so read a zero
   * where the producer has written a value.
   */
  private void decodePacked(ProtobufInput in, int givenWireType, @Nullable Object[] values)
      throws IOException {
    if (shape != Shape.LIST || givenWireType != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
      throw new BadRecordException(
          "field " + number + " was written with another type than this schema gives it");
    }
    List<Object> list = listIn(values);
    int limit = in.coded.pushLimit(in.coded.readRawVarint32());
    while (!in.coded.isAtEnd()) {
      add(in, list);
    }
    in.coded.popLimit(limit);
  }

  private void put(Map<@Nullable Object, @Nullable Object> map, @Nullable Object[] entry) {
    int size = map.size();
    map.put(entry[0], entry[1]);
    if (map.size() == size && !isDeclaredMap) {
      throw new BadRecordException(
          "a key comes twice, and a list of ...Entry messages with a key and a value is read as a"
              + " map; give that message another name");
    }
  }

  private void add(ProtobufInput in, List<Object> list) throws IOException {
    try {
      list.add(reader.read(in));
    } catch (BadRecordException e) {
      throw ValuePaths.atIndex(list.size(), e);
    }
  }

  @SuppressWarnings("unchecked") // Only this method puts a list there.
  private List<Object> listIn(@Nullable Object[] values) {
    if (values[index] instanceof ArrayList<?> list) {
      return (List<Object>) list;
    }
    List<Object> list = new ArrayList<>();
    values[index] = list;
    return list;
  }

  @SuppressWarnings("unchecked") // Only this method puts a map there.
  private Map<@Nullable Object, @Nullable Object> mapIn(@Nullable Object[] values) {
    if (values[index] instanceof LinkedHashMap<?, ?> map) {
      return (Map<@Nullable Object, @Nullable Object>) map;
    }
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    values[index] = map;
    return map;
  }
}

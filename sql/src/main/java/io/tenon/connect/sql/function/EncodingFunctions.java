package io.tenon.connect.sql.function;

import static io.tenon.connect.sql.function.FunctionSignature.signature;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.WireValues;
import io.tenon.connect.sql.eval.Arguments;
import io.tenon.connect.sql.eval.ParameterType;
import io.tenon.connect.sql.type.DataType;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;

/** Functions that convert between text and bytes. */
final class EncodingFunctions {
  private static final ParameterType ENCODING = ParameterType.choice("an encoding", Encoding.class);
  private static final Coercion UTF8 = Scalars.TEXT.from(null);

  static final FunctionGroup GROUP =
      new FunctionGroup("Bytes")
          .define(
              signature("TO_BYTES", "text", "encoding"),
              "The bytes that the text stands for in `hex`, `utf8`, `ascii` or `base64`.",
              "TO_BYTES('6869', 'hex')",
              call ->
                  call.withParameters(ParameterType.TEXT, ENCODING)
                      .strict(DataType.BYTES, EncodingFunctions::toBytes))
          .define(
              signature("FROM_BYTES", "bytes", "encoding"),
              "The bytes as text in one of those encodings.",
              "FROM_BYTES(TO_BYTES('hi', 'utf8'), 'base64')",
              call ->
                  call.withParameters(ParameterType.BYTES, ENCODING)
                      .strict(DataType.STRING, EncodingFunctions::fromBytes))
          .define(
              signature("MD5", "text"),
              "The hash of its UTF-8, in hex.",
              "MD5('abc')",
              call -> TextFunctions.mapText(call, EncodingFunctions::md5));

  private enum Encoding {
    HEX,
    UTF8,
    ASCII,
    BASE64
  }

  private EncodingFunctions() {}

  private static Object toBytes(Arguments a) {
    String text = a.text(0);
    Encoding encoding = a.get(1, Encoding.class);
    a.context().countSize(text.length());
    try {
      return switch (encoding) {
        case HEX -> HexFormat.of().parseHex(text.strip().replaceFirst("^0[xX]", ""));
        case UTF8 -> WireValues.utf8(text);
        case ASCII -> ascii(text).getBytes(UTF_8);
        case BASE64 -> Base64.getDecoder().decode(text.replaceAll("\\s", ""));
      };
    } catch (IllegalArgumentException e) {
      throw new BadRecordException("the text is not " + encoding);
    }
  }

  private static Object fromBytes(Arguments a) {
    byte[] bytes = a.get(0, byte[].class);
    a.context().countSize(2L * bytes.length);
    return switch (a.get(1, Encoding.class)) {
      case HEX -> HexFormat.of().withUpperCase().formatHex(bytes);
      case UTF8 -> UTF8.apply(bytes);
      case ASCII -> ascii(new String(bytes, StandardCharsets.ISO_8859_1));
      case BASE64 -> Base64.getEncoder().encodeToString(bytes);
    };
  }

  private static String ascii(String text) {
    if (!StandardCharsets.US_ASCII.newEncoder().canEncode(text)) {
      throw new BadRecordException("the value is not ASCII");
    }
    return text;
  }

  private static String md5(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("MD5").digest(WireValues.utf8(text)));
    } catch (NoSuchAlgorithmException e) {
      throw new MisconfigurationException("this JVM has no MD5", e);
    }
  }
}

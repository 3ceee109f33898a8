package io.tenon.connect.sql.script;

/** The shapes of windows. */
public enum WindowKind {
  TUMBLING,
  HOPPING,
  SESSION
}

package io.tenon.connect.transforms;

import io.tenon.connect.localstack.LocalStack;

/** The servers that this module's tests share. Each starts on first use. */
final class Servers {
  static final LocalStack STACK = new LocalStack();

  private Servers() {}
}

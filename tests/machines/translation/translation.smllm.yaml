# 翻訳ワークフロー：用語集 → 下訳 → 校正 → 承認
id: translation
description: 製品の文言を日本語に翻訳する。
initial: 用語確認
meta:
  smllm: 1
  instance: { kind: 案件 }
  events:
    termsReady: { description: 用語集を確認し終えたとき。 }
    drafted: { description: すべての文言を訳したとき。 }
    proofread: { description: 校正が終わったとき。 }
    approved: { description: 依頼者が承認したとき。 }
    revise:
      description: 依頼者が修正を求めたとき。
      params:
        type: object
        required: [reason]
        properties:
          reason: { enum: [誤訳, 用語, 文体], description: 修正の理由。 }
          comment: { description: 依頼者の言葉をそのまま。 }
states:
  用語確認:
    on: { termsReady: 下訳 }
  下訳:
    entry:
      type: prompt
      params:
        text: |
          locales/ja.po の未訳をすべて訳してください。{count} や %s はそのまま残します。
          "Fire alarm" は「火災報知器」、"fire an employee" は「解雇する」です。
          終わったら drafted を fire してください。
    on: { drafted: 機械検査 }
  機械検査:
    always:
      - target: 校正
        guard:
          type: command
          params:
            run: >-
              msgfmt --check -o /dev/null locales/ja.po &&
              [ "$(msgattrib --untranslated locales/ja.po | grep -c '^msgid "')" -eq 0 ]
      - 下訳
  校正:
    meta: { entryPoint: true }
    entry: { type: prompt, params: { text: 原文を見ずに読み、不自然な箇所を直してから proofread を送ってください。 } }
    on: { proofread: 承認待ち }
  承認待ち:
    meta:
      paramDescriptions:
        revise: { comment: 指摘された文言のキーも添えてください。 }
    entry: { type: prompt, params: { text: "差分を見せて yield で待ちます。承認なら approved、修正依頼なら revise です。" } }
    on:
      approved: 完了
      revise:
        target: 下訳
        actions:
          type: command
          params:
            run: |
              cat >> locales/feedback.md <<EOF
              - 理由「${SMLLM_PARAM_REASON}」: ${SMLLM_PARAM_COMMENT:-（コメントなし）}
              EOF
  完了: { type: final }

"""The Hindi and Hinglish cues, in the one spelling that `spelling` gives to both scripts."""

CUES = {
    "unable": """
        asamarth; CHECK|bata|keh|dekh ..3 sambhav|possible nahi
        CHECK|dekh|bata|nikal|khol|khul|pahunch|jud ..1 nahi ..2 PAYA
        la|dikha|keh|pata|kar|ho|de|chal ..1 nahi ..2 PAYA
        CHECK|dekh|padh ..1 ki permission nahi
        check|fetch|load|verify|confirm|access|connect|retrieve ..1 nahi ho|hua|kiya|kar
        CHECK|nikal|dekh|la ..2 mein|samay|waqt ..2 TROUBLE
        data|details|information ..2 aa ..1 nahi raha|pa
        generate|load|sync|refresh|download|process|open|login|update ..1 nahi hua|ho
        keh|bata ..1 mushkil; kuch ..1 dikkat|galat ho|hua; mil nahi pa raha
        mujhe ..1 nahi? pata nahi?; mujhe|mere|mera|meri ..5 access|permission ..1 nahi
        nahi aa PAYA
        nahi CHECK|dekh|bata|nikal|khol|khul|pahunch|jud|la|dikha|keh|kar|ho|de|chal ..1 PAYA
        nahi mil pa raha; pahunch nahi; pahunch se bahar; pata nahi ..1 chal|chala|lag
        technical ..1 dikkat|karan|wajah
    """,
    "outage": """
        access ..1 nahi; CHECK|dekh|SYSTEM ..2 permission ..1 nahi; CREDENTIAL ..2 khatam
        down HAI|pada|chal|ho|tha; issue|problem|dikkat ..1 chal|aa|aaya; khul nahi
        limit|quota ..2 khatam|cross|poora|paar|exceed; maintenance ..1 chal|mein|pe|par; nahi khul
        samay ..1 khatam; sampark ..1 nahi; suvidha ..3 available nahi; SYSTEM ..1 na ho
        SYSTEM ..1 NOW? NOW? available nahi; SYSTEM ..2 time|samay le|lag; SYSTEM ..3 jawab de gaya
        SYSTEM ..3 maintenance; SYSTEM ..4 band|thap|kharab|atak|toot|vyast|slow|hang|baith|latak
        SYSTEM ..4 dikkat
        SYSTEM ..4 kaam|chal|khul|respond|response ..1 nahi
        SYSTEM ..4 jawab|reply|sampark|connect|poora|complete ..1 nahi
        SYSTEM ..4 mana|nakhre; SYSTEM ..4 nahi chal|chala|khul|khula; SYSTEM ..4 ruk
        SYSTEM ..4 thukra|adhura|badhit; SYSTEM ..5 cancel; SYSTEM|khul|load|chal ..1 hi nahi raha
        time out ho|hua|aa|aaya|kar
        timeout|timedout|error|exception mil|mila|aa|aaya|ho|hua|de|dikha; TROUBLE aa|aaya|hua|ho
        TROUBLE ki|ke wajah|karan|chalte
    """,
    "fault": "dikkat; kaam nahi kar; STATUS de|aa|aaya|mila|error",
    "retry": """
        baad ..2 try|poochh|check|dekh; baar ..1 try; dobara|phir ..2 try|poochh|check|dekh
        thodi der
    """,
    "regret": "maaf|khed|arre|uff",
    "unfound": """
        dhoondh ..1 nahi ..1 PAYA; haath nahi; khali aaya|haath; mila|mil|dikha|dikh ..1 nahi
        nahi dhoondh PAYA; nahi mila|mil|dikha|dikh; nahi nikla; nahi paya gaya; nazar nahi
        result|results ..2 nahi; saamne nahi
    """,
    "denial": """
        blank|empty|nil HAI; ek bhi ..7 nahi; hai ..1 nahi; khali
        koi|kuch|kisi|kabhi|kahin ..9 nahi
        maujood|darj|available|baaki|pending|bacha|shamil ..1 nahi; na ..1 koi; nadarad
        nahi aaya|hua|kiya|bheja|bacha; nahi HAI; stock ..1 khatam; unavailable HAI
    """,
    "idiom": """
        bilkul|ekdum|poora ..1 free|saaf|clear|clean; free|saaf|clear|clean HAI|ho
        sab|saare ..4 clear|theek|saaf|paid|bhar|chuka|poora|nipat|jama|set|normal
    """,
    "universal": "^ aapka? sab|saare|har",
    "no": "^ abhi tak? nahi $; ^ ji? nahi ji? $",
    "negated": "nahi",
    "inference": "lagta hai; shayad; yaani",
    "hedge": """
        aisa nahi; keh|bata ..1 nahi|mushkil|galat; maan|samajh|soch ..2 mat; mat samajh|maan|soch
        matlab ..3 nahi; na ki; na samajh|maan|soch; nahi ..2 ki ..7 nahi; nahi keh|bata|maan
        nahi pata; pakka|confirm ..1 nahi; pata nahi; sabit nahi; ye nahi ..2 ki; zaroori nahi
        zero|khali ..1 mat|na
    """,
    "condition": "agar",
    "retraction": """
        ho bhi sakta; ho sakta HAI; maan|samajh|soch ..2 mat|na; mat samajh|maan|soch
        matlab ..3 nahi; na samajh|maan|soch; ye|aisa ..3 keh|bata ..1 nahi|galat|mushkil
        ye|aisa ..3 nahi keh|bata|maan
    """,
    "aside": """
        ^ koi dikkat|problem nahi $; aapka ..1 galti nahi; chinta|tension|ghabra ..4 nahi
        hi nahi balki; kami nahi; khali pet; ki nahi $; koi aashanka|khatra|sambhavna nahi
        koi baat|jaldi|tension|chinta nahi; koi shak nahi; kyun nahi; nahi lagega|padega; nahi toh
        samajh ..1 nahi; ya nahi; zaroorat nahi
    """,
    "remark": "chinta|tension|ghabra ..4 nahi",
    "affirmation": """
        ^ bilkul|zaroor HAI? $; ^ ji? haan; ^ ji? HAI $; numeral|ek|do|teen|chaar ..3 mila|HAI $
        ye raha
    """,
    "preamble": """
        ^ ji|bhai|yaar|sir|madam|accha|namaste|dekhiye|dekho; aap ..6 sakta; achhi khabar|baat
        CHECK kiya|kar; ke anusaar|hisaab|mutabik; lagta hai
        maaf|khed|dhanyavad|khushkhabri|badhai|kripya; maine ..7 CHECK|dekh|dekha|dhoondh|kiya
    """,
}
